package harness

import "syscall"

// dieWithParent ends a child even when a panic or a timeout keeps the clean-ups from running.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
