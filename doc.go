// Package dossier holds what only the module's root can embed: its own source. It is not for
// import. To build and verify records from Go, start at package site.
package dossier
