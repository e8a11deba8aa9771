// Package site makes and reads records on disk, for the command and for the public package of that name.
//
// [Check] judges an input folder, and [Build] writes its record. [Verify] holds a record against a
// [verify.Policy]. [Open] does the same and hands over an authentic [Record], which can then be read, signed,
// reviewed, attested or exported. docs/format.md specifies the record.
package site
