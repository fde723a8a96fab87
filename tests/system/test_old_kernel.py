"""The confinement's tests on Debian 12's Linux 6.1, which has Landlock's version 2.

qemu boots it with no network, and with this machine's files read-only over 9p. The installed
packages are mounted without a cache, as WSL2 mounts C:.
"""

import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.courses import REPO

UNPACKED = Path("/var/cache/mle-course/kernel")  # by .ci/run
MODULES = [
    *("virtio_ring", "virtio", "virtio_pci_legacy_dev", "virtio_pci_modern_dev", "virtio_pci"),
    *("9pnet", "9pnet_virtio", "netfs", "fscache", "9p"),
]
INIT = """#!/busybox sh
for module in {modules}; do /busybox insmod /$module.ko; done
options=trans=virtio,version=9p2000.L,msize=512000,ro
/busybox mount -t 9p -o $options,cache=loose root /host
/busybox mount -t 9p -o $options,cache=none packages /host{prefix}
/busybox mount -t proc proc /host/proc
/busybox mount -t sysfs sysfs /host/sys
/busybox mount -t devtmpfs devtmpfs /host/dev
/busybox mount -t tmpfs tmpfs /host/run
/busybox ip link set lo up
/busybox uname -sr
export PATH=/usr/bin:/bin HOME=/run/home TMPDIR=/run PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
/busybox chroot /host sh -c {command}
echo "pytest's status: $?"
/busybox poweroff -f
"""
PYTEST = [
    *(sys.executable, "-m", "pytest", "tests/execution/test_confinement.py", "-q", "--tb=short"),
    *("--color=no", "-o", "addopts=", "-p", "no:cacheprovider", "--durations=5"),
    # This kernel's tmpfs has no attributes to set, and Matplotlib would take minutes to load.
    *("-k", "not attribute and not library"),
]


def initial_disk(folder):
    files = folder / "files"
    (files / "host").mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), files)
    for module in MODULES:
        shutil.copy(next(UNPACKED.rglob(f"{module}.ko")), files)
    command = shlex.quote(f"cd {shlex.quote(str(REPO))} && {shlex.join(PYTEST)}")
    script = INIT.format(modules=" ".join(MODULES), prefix=shlex.quote(sys.prefix), command=command)
    (files / "init").write_text(script)
    (files / "init").chmod(0o755)
    names = "\n".join(path.name for path in files.iterdir()).encode()
    archive = subprocess.check_output(["busybox", "cpio", "-oH", "newc"], input=names, cwd=files)
    (folder / "initrd").write_bytes(archive)
    return folder / "initrd"


def exported(tag, path):
    options = "security_model=none,readonly=on,multidevs=remap"
    return "-virtfs", f"local,path={path},mount_tag={tag},{options}"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs this machine's programs")
def test_the_confinement_holds_on_linux_6_1(tmp_path):
    kernels = list(UNPACKED.glob("boot/vmlinuz-6.1.*"))
    assert kernels, f"Run .ci/run once, to unpack Debian 12's kernel in {UNPACKED}."
    command = [
        *("nice", "qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "1500"),
        *("-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot"),
        *("-kernel", kernels[0], "-initrd", initial_disk(tmp_path)),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off"),
        *exported("root", "/"),
        *exported("packages", sys.prefix),
    ]
    said = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True, timeout=1800)
    print(said)
    assert "Linux 6.1." in said
    assert "pytest's status: 0" in said
