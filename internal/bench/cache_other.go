//go:build !linux

package main

import "errors"

func dropFromCache(string) error {
	return errors.New("-growth needs Linux, to start from a cold cache")
}
