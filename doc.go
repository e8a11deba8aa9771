// Package dossier holds what only the module's root can embed: its own source.
// To build and verify records from Go, start at package site.
package dossier
