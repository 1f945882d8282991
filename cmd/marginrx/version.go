package main

import "github.com/marginrx/marginrx/cmd/internal/build"

// version says which build this is.
func version() string { return build.Describe() }
