"""Shut a process in before it runs a student's code. Linux only, and no privileges are needed.

Landlock decides which files it may open. A seccomp allow-list closes what Landlock leaves open: sockets of every
kind, new processes, signals, and changes to files' modes and times. Resource limits bound the rest.
"""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import socket
import sys
import sysconfig
import termios
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import autograder
import mlrlib.data
from autograder import materials
from autograder.common import limits

_SYSTEM = ("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache")
_DEVICES = ("/dev/zero", "/dev/urandom", "/sys/devices/system/cpu")
_HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate
    flock sendfile copy_file_range
    stat lstat fstat newfstatat statx fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk mmap munmap mremap mprotect madvise msync mbind membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack alarm setitimer getitimer pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 sendto recvfrom getsockname
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrlimit getrandom
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo
"""
# These report success and do nothing, so that copying a file within the scratch folder still works.
_IGNORED_CALLS = "chmod fchmod fchmodat fchmodat2 utimensat listxattr llistxattr flistxattr"
_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION_3 = 0x20080522


@dataclass(frozen=True)
class Confinement:
    """Rules that are built once in the server, and entered by each child."""

    files: Any
    calls: Any

    def enter(self, scratch: Path) -> None:
        from py_landlock import AccessFs

        _drop_capabilities()
        self.files.allow_read_write(scratch)
        self.files.add_path_rule(scratch, access=AccessFs.READ_DIR | AccessFs.REFER)  # to move a file between folders
        self.files.add_path_rule(scratch.with_name("datasets"), access=AccessFs.READ_FILE | AccessFs.READ_DIR)
        self.files.apply()
        self.calls.load()


def prepare(private: Iterable[Path]) -> Confinement:
    """Allow reading Python, its packages and the system's libraries, except for anything under `private`."""
    from py_landlock import AccessFs, Landlock

    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    packages = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("purelib", vars=base)]
    packages += ["/usr/lib/python3/dist-packages"]
    python = [*packages, sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib", f"{sys.prefix}/lib"]
    wanted = _resolved([*_SYSTEM, *_DEVICES, *python, Path(mlrlib.__file__).parent, mlrlib.data.DATA_FOLDER])
    solutions = [
        Path(autograder.__file__).parent,
        materials.FOLDER,
        *(Path(folder, "autograder") for folder in packages),
    ]
    denied = _resolved([*solutions, *private])

    readable = {path for root in wanted for path in _without(root, denied)}
    rules = Landlock(strict=False)
    rules.add_path_rule(*filter(Path.is_dir, readable), access=AccessFs.READ_FILE | AccessFs.READ_DIR)
    rules.add_path_rule(*(path for path in readable if not path.is_dir()), access=AccessFs.READ_FILE)
    rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.add_path_rule(*_resolved(python), access=AccessFs.READ_DIR)  # importing lists these folders
    return Confinement(rules, _call_filter())


def become(user: int, scratch: Path) -> None:
    """Give up root for an account that owns nothing but the scratch folder."""
    scratch.parent.chmod(0o711)
    for path in [scratch, *scratch.rglob("*")]:
        os.chown(path, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def limit_resources(memory_mb: int) -> None:
    """Also ties this process's life to the server's."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, bound in (
        (resource.RLIMIT_AS, in_use + memory_mb * limits.MB),
        (resource.RLIMIT_FSIZE, limits.FILE_BYTES),
        (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (bound if ceiling == resource.RLIM_INFINITY else min(bound, ceiling),) * 2)


def _resolved(paths: Iterable[str | Path]) -> set[Path]:
    return {Path(path).resolve() for path in paths if os.path.exists(path)}


def _without(root: Path, denied: set[Path]) -> Iterator[Path]:
    """Paths that cover `root` but none of `denied`. Landlock can only allow, so a folder is split round a hole."""
    if root in denied:
        return
    if not any(root in path.parents for path in denied):
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from _without(child, denied)


def _call_filter() -> Any:
    import pyseccomp as seccomp

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def rule(name: str, *conditions: Any, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every processor has every call
            calls.add_rule(action, name, *conditions)

    def masked(argument: int, mask: int, value: int) -> Any:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in _HARMLESS_CALLS.split():
        rule(name)
    for name in _IGNORED_CALLS.split():
        rule(name, action=seccomp.ERRNO(0))
    for name, flags in (("open", 1), ("openat", 2)):  # before Linux 6.2, Landlock lets a read-only open truncate
        rule(name, masked(flags, os.O_TRUNC, 0))
        rule(name, masked(flags, os.O_ACCMODE, os.O_WRONLY))
        rule(name, masked(flags, os.O_ACCMODE, os.O_RDWR))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL, fcntl.F_DUPFD_CLOEXEC):
        rule("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        rule("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    rule("clone", masked(0, _CLONE_THREAD, _CLONE_THREAD))
    rule("clone3", action=seccomp.ERRNO(errno.ENOSYS))  # its flags cannot be inspected, and libc then uses clone
    rule("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    rule("socketpair", masked(1, 0xF, socket.SOCK_STREAM))  # for asyncio; a stream pair reaches only itself
    return calls


def _drop_capabilities() -> None:
    header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, nothing):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")
