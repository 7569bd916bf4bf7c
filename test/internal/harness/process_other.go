//go:build !linux

package harness

import "syscall"

// dieWithParent has no equivalent here, so a panic or a timeout can leave children behind.
func dieWithParent() *syscall.SysProcAttr { return nil }
