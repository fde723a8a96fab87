"""The system calls that a student's process may make. Any other fails."""

import errno
import fcntl
import os
import socket
import tempfile
import termios
from typing import Literal

import pyseccomp as seccomp

# Landlock or the files' modes guard the paths that these reach. Names that an architecture lacks
# are skipped.
_ALLOWED = """
    access alarm arch_prctl brk capget chdir clock_getres clock_gettime clock_nanosleep close
    close_range copy_file_range creat dup dup2 dup3 epoll_create epoll_create1 epoll_ctl epoll_pwait
    epoll_pwait2 epoll_wait eventfd eventfd2 execve execveat exit exit_group faccessat faccessat2
    fadvise64 fchdir fdatasync flock fork fstat fstatfs fsync ftruncate futex get_mempolicy
    get_robust_list getcpu getcwd getdents getdents64 getegid geteuid getgid getgroups getitimer
    getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid getresuid getrlimit
    getrusage getsid getsockname getsockopt gettid gettimeofday getuid lseek lstat
    madvise mbind membarrier mincore mkdir mkdirat mmap mprotect mremap msync munmap nanosleep
    newfstatat pause pidfd_open pipe pipe2 poll ppoll prctl pread64 preadv preadv2 pselect6 pwrite64
    pwritev pwritev2 read readahead readlink readlinkat readv recvfrom recvmsg rename renameat
    renameat2 restart_syscall rmdir rseq rt_sigaction rt_sigpending rt_sigprocmask rt_sigreturn
    rt_sigsuspend rt_sigtimedwait sched_get_priority_max sched_get_priority_min sched_getaffinity
    sched_getparam sched_getscheduler sched_yield select sendfile sendmsg sendto set_robust_list
    set_tid_address setitimer setrlimit setsockopt shutdown sigaltstack signalfd4 splice stat statfs
    statx sysinfo time timer_create timer_delete timer_gettime timer_settime timerfd_create
    timerfd_gettime timerfd_settime times umask uname unlink unlinkat vfork wait4 waitid
    write writev
"""
# Landlock does not guard a file's mode, owner or times, and a process that left its group could
# outlive the submission. These report success and do nothing, so that `shutil.copy` still works.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat
    setsid setpgid
"""
_NO_ATTRIBUTES = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr"
_REFUSED = "socket connect bind listen accept accept4 link linkat symlink symlinkat mknod mknodat"
_SIGNALS = "kill tkill tgkill"  # Each takes its target as the first argument.

SignalRule = Literal["allow", "ask", "refuse"]

_NEW_NAMESPACES = 0x7E020080
_LOW_32 = 0xFFFFFFFF
_IOCTLS = [termios.TCGETS, termios.TIOCGWINSZ, termios.FIONREAD, termios.FIONBIO]
_IOCTLS += [termios.FIOCLEX, termios.FIONCLEX]
# Not F_SETOWN, F_SETLEASE or F_NOTIFY, which reach other processes.
_FCNTLS = [fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL]
_FCNTLS += [fcntl.F_SETFL, fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW, fcntl.F_GETPIPE_SZ]


def compile_filter(*, signals: SignalRule, may_truncate: bool) -> bytes:
    """The filter as a BPF program. Signals and `truncate` are allowed where guarded otherwise."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)  # a search tree, not a list

    def add(action: int, names: str, *conditions: seccomp.Arg) -> None:
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name, *conditions)

    def allow_where(name: str, argument: int, mask: int, *values: int) -> None:
        for value in values:
            add(seccomp.ALLOW, name, seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value))

    add(seccomp.ALLOW, _ALLOWED)
    add(seccomp.ERRNO(0), _IGNORED)
    add(seccomp.ERRNO(errno.ENOTSUP), _NO_ATTRIBUTES)
    add(seccomp.ERRNO(errno.EACCES), _REFUSED)
    add(seccomp.ALLOW if may_truncate else seccomp.ERRNO(errno.EACCES), "truncate")
    if signals == "allow":
        add(seccomp.ALLOW, f"{_SIGNALS} pidfd_send_signal")
    else:
        add(seccomp.NOTIFY if signals == "ask" else seccomp.ERRNO(errno.EPERM), _SIGNALS)
    allow_where("clone", 0, _NEW_NAMESPACES, 0)
    allow_where("ioctl", 1, _LOW_32, *_IOCTLS)
    allow_where("fcntl", 1, _LOW_32, *_FCNTLS)
    allow_where("prlimit64", 0, _LOW_32, 0)  # its own limits alone
    allow_where("socketpair", 1, 0xF, socket.SOCK_STREAM)  # for asyncio; it can reach nothing else
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        allow_where(name, flags, os.O_TRUNC, 0)
        allow_where(name, flags, os.O_TRUNC | 3, os.O_TRUNC | os.O_WRONLY, os.O_TRUNC | os.O_RDWR)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
