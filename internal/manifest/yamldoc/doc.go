// Package yamldoc turns the bytes of a YAML or JSON file into documents, and
// documents into Go values. It knows the envelope that all Kubernetes objects
// share (apiVersion, kind and the items of a List), and no particular kind.
//
// A file goes through four steps:
//
//  1. [Split] finds the documents as kubectl does, and cuts a large file into
//     pieces that can be parsed in parallel.
//  2. [Parser.Parse] parses a piece into trees of [Node], each with its line.
//  3. Each tree is normalised. Aliases and merge keys are replaced by what they
//     stand for, each key is left once, and scalars get the types that kubectl,
//     which reads YAML 1.1, gives them. [Limits] bound this step.
//  4. [Decoder] fills a struct from a tree. It goes on after a mistake, so that
//     the user sees all of them at once.
//
// A [Fault] is a mistake at a line. The caller, who knows the file and the
// object, turns it into a [Problem] for the user.
//
// [OwnFile] takes the tool's own files, such as rules and scenarios, through
// the same steps. kubectl never reads those, so they follow the YAML
// specification where kubectl does not.
//
// Start reading at stream.go.
package yamldoc
