# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# Debian sid in a folder, for the Kokkos versions that only it has. Needs root or sudo.

sid_packages=(g++ cmake make ninja-build ccache pkg-config python3-numpy iproute2 mount libopenmpi-dev openmpi-bin
    libhwloc-dev libcli11-dev libfmt-dev nlohmann-json3-dev libgtest-dev libgmock-dev libbenchmark-dev
    libtomlplusplus-dev librandom123-dev libicu-dev libcsv-dev gfortran-15 libhdf5-openmpi-dev python3-h5py)
# Its default gfortran is one that bindings/fortran/trial.f90 turns away.

# make_sid FOLDER PACKAGE...: remove the folder to get today's sid.
make_sid() {
    local folder=$1 core library
    shift
    local packages="${sid_packages[*]} $*"
    ! grep -qsxF "$packages" "$folder/complete" || return 0
    say "installing Debian sid into $folder"
    bootstrap sid "$folder" --variant=apt --include="$packages"
    # Kokkos's CMake package names two libraries that hold no code, and that libkokkos-dev leaves out.
    for core in "$folder"/usr/lib/*/libkokkoscore.*; do
        for library in "${core%/*}"/libkokkos{algorithms,simd}.a; do
            [[ -e $library ]] || printf '!<arch>\n' | as_root tee "$library" >/dev/null
        done
    done
    as_root tee "$folder/complete" <<<"$packages" >/dev/null
}

# in_sid FOLDER COMMAND: runs it in the checkout, mounted at /halocline, with a network that leads nowhere.
in_sid() {
    # shellcheck disable=SC2016 # the inner shell expands these
    as_root unshare --mount --net bash -ec '
        ip link set lo up
        ip link add dummy type bridge # Open MPI 5 wants an interface besides loopback
        ip address add 10.78.0.1/32 dev dummy
        ip link set dummy up
        mount --bind "$0" "$0"
        cd "$0"
        mkdir -p halocline
        mount --bind "$1" halocline
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        exec chroot . env -i HOME=/root PATH=/usr/sbin:/usr/bin FC=gfortran-15 OMPI_FC=gfortran-15 \
            bash -ec "cd /halocline; $2"' "$1" "$root" "$2"
}
