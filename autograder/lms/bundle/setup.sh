#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail

bundle=/autograder/source
installed=/opt/mle-course

# Students' code may run as a user without rights, who must be able to read Python. So no Python in
# root's home folder will do.
umask 022
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
export UV_PYTHON_INSTALL_DIR=$installed/python UV_NO_CACHE=1

if ! python3 -m pip --version >/dev/null 2>&1 || [[ $(ldconfig -p) != *libseccomp.so.2* ]]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq python3-pip libseccomp2
fi

# uv takes the image's Python if it is the version that the instructor has, and else fetches that
# version. Ubuntu 22.04 has 3.10, and its own package of 3.11 is only a release candidate.
python3 -m pip install --quiet --target $installed/uv uv==0.14.0
uv=$installed/uv/bin/uv
$uv venv --quiet --no-project --python "$(cat $bundle/python-version)" $installed/venv
$uv pip install --quiet --python $installed/venv --compile-bytecode -r $bundle/requirements.txt

# A fault should stop the build, where the instructor sees it, and not a student's submission.
PYTHONPATH=$bundle/grader $installed/venv/bin/python -m autograder.lms.bundle.entry_point check
