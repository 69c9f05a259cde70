# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# What a build for 64-bit Arm needs, in the cache: the distribution's libraries for it, Kokkos and Minuit2.

arm=$cache/arm
arm_packages=(libc6-dev libstdc++6 libgomp1 libmpich-dev libhwloc-dev libcli11-dev libfmt-dev nlohmann-json3-dev libgtest-dev
    libgmock-dev libbenchmark-dev libtomlplusplus-dev librandom123-dev libicu-dev libcsv-dev)

# Safe to repeat.
set_up_arm() (
    { have aarch64-linux-gnu-g++ && have mpiexec.mpich; } || apt_install g++-aarch64-linux-gnu mpich
    grep -qsxF "${arm_packages[*]}" "$arm/complete" && return
    say "unpacking libraries for Arm into $arm"
    bootstrap "$(this_release)" "$arm" --variant=extract --architectures=arm64 --include="${arm_packages[*]}"
    as_root chown -hR "$EUID" "$arm"
    find "$arm" -type l -lname '/*' -printf '%l\0%p\0' | while read -rd '' target && read -rd '' link; do
        ln -sfnr "$arm$target" "$link" # or it would lead to this machine's own file
    done
    scratch=$(mktemp -d "$cache/scratch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    for name in Kokkos Minuit2; do
        prefix=$arm/usr/local CMAKE_TOOLCHAIN_FILE=$root/cmake/arm.cmake build_from_source $name
    done
    echo "${arm_packages[*]}" >"$arm/complete"
)
