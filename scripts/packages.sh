# shellcheck shell=bash disable=SC2034
# Every system package that Hunch needs. The names hold on Debian 12 and 13 and on Ubuntu.

build_tools=(gcc g++ libc6-dev cmake ninja-build pkg-config protobuf-c-compiler)
libraries=(libjansson-dev libyaml-dev libxxhash-dev libcsv-dev libjpeg-dev libpng-dev libexif-dev
    libutf8proc-dev libsqlite3-dev libprotobuf-c-dev libonnx-dev libcmocka-dev)
simde=(libsimde-dev) # Only headers, which the C tests need on x86.
dicom=(libgdcm-dev libopenjp2-7-dev zlib1g-dev)
pictures=(libwebp-dev libheif-dev libtiff-dev)
pacs=(libdcmtk-dev)
ui=(libmicrohttpd-dev)
system_xnnpack=(libxnnpack-dev libpthreadpool-dev libcpuinfo-dev)
# XNNPACK's own build runs two scripts in Python, which need only its standard library.
xnnpack_build_tools=(git ca-certificates python3 libfxdiv-dev)

test_tools=(dcmtk dicom3tools locales openjph-tools openssl python3-venv strace time)
browser_tools=(chromium chromium-driver dcmtk dicom3tools fonts-dejavu-core)
lint_tools=(git clang-format clang-tidy shellcheck)
install_tools=(git groff-base)
fuzz_tools=(clang libclang-rt-dev)
aarch64_tools=(gcc-aarch64-linux-gnu g++-aarch64-linux-gnu qemu-user)
cycles_tools=(llvm-19)

# Succeeds if apt offers the pinned XNNPACK.
apt_has_xnnpack() {
    [[ $(LC_ALL=C apt-cache policy libxnnpack-dev) == *'Candidate: 0.0~git20241108'* ]]
}
