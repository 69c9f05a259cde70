# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# What a build for sm_90 needs, in the cache: CUDA from conda-forge, and Kokkos. It needs no GPU.

cuda=$cache/cuda
cuda_version=12.6 # Clang 19 does not take 13

# Lays the toolkit out as compilers expect it.
get_cuda_toolkit() {
    [[ -e $cuda/toolkit ]] && return
    have micromamba || die "the CUDA build takes its toolkit from conda-forge; put micromamba on the PATH"
    say "installing CUDA $cuda_version into $cuda"
    rm -rf "$cuda/conda"
    quietly cuda-toolkit micromamba create --yes --prefix "$cuda/conda" --channel conda-forge libcurand-dev \
        cuda-{nvcc-impl,cudart-dev,driver-dev,sanitizer-api}=$cuda_version
    local target=$cuda/conda/targets/x86_64-linux
    mkdir "$scratch/toolkit"
    ln -s "$cuda"/conda/{targets,bin,nvvm} "$target/include" "$scratch/toolkit"
    ln -s "$target/lib" "$scratch/toolkit/lib64"
    mv "$scratch/toolkit" "$cuda"
}

# Kokkos 3.4 is older than sm_90, CUDA 12, this Clang, and nvcc's C++20.
update_old_kokkos() {
    grep -q HOPPER90 "$1/cmake/kokkos_arch.cmake" && return
    sed -i '/^KOKKOS_ARCH_OPTION(AMPERE86/a KOKKOS_ARCH_OPTION(HOPPER90 GPU "CC 9.0")
            /^CHECK_CUDA_ARCH(AMPERE86/a CHECK_CUDA_ARCH(HOPPER90 sm_90)
            s/OR KOKKOS_ARCH_AMPERE86)/OR KOKKOS_ARCH_AMPERE86 OR KOKKOS_ARCH_HOPPER90)/' "$1/cmake/kokkos_arch.cmake"
    sed -i 's/sm_35/sm_90/; s/--std=c++17|-std=c++17)/-std=c++20|&/' "$1/bin/nvcc_wrapper"
    sed -i 's/SET(SUPPORTED_NVCC_FLAGS "/&-std=c++20;/' "$1/cmake/kokkos_test_cxx_std.cmake"
    sed -i 's/case 86: return 8;/case 86: case 90: return 8;/' "$1/core/src/Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp"
    sed -i 's/^#ifdef KOKKOS_ENABLE_CUDA$/#if 0/' "$1/core/src/Cuda/Kokkos_Cuda_Half.hpp"
    sed -i 's/Kokkos::atomic_fetch_add(global_flags,/atomicAdd(global_flags,/' "$1/core/src/Cuda/Kokkos_Cuda_ReduceScan.hpp"
}

# set_up_cuda for-clang|for-nvcc: a Kokkos in that folder. Safe to repeat.
set_up_cuda() (
    have clang++-19 || apt_install clang-19 libomp-19-dev
    have mpicc.mpich || apt_install mpich libmpich-dev
    mkdir -p "$cuda"
    scratch=$(mktemp -d "$cache/scratch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    get_cuda_toolkit
    prefix=$cuda/$1
    [[ -e $prefix/complete ]] && return
    say "building Kokkos for CUDA into $prefix"
    local source options=(-DCMAKE_CXX_FLAGS=-w "-DCUDAToolkit_ROOT=$cuda/toolkit")
    if [[ $1 == for-clang ]]; then options+=(-DCMAKE_CXX_COMPILER=clang++-19); else local -x PATH=$cuda/toolkit/bin:$PATH; fi
    source=$(source_of Kokkos)
    update_old_kokkos "$source"
    cmake_install Kokkos "$source" "${options[@]}" -DKokkos_ENABLE_{CUDA,CUDA_LAMBDA,OPENMP,SERIAL}=ON \
        -DKokkos_ARCH_HOPPER90=ON "-DKokkos_CUDA_DIR=$cuda/toolkit"
    if [[ $1 == for-clang ]]; then # without OpenBLAS, which would bring in GCC's OpenMP runtime beside Clang's
        cmake_install KokkosKernels "$(source_of KokkosKernels)" "${options[@]}" -DKokkosKernels_ADD_DEFAULT_ETI=OFF \
            -DKokkosKernels_ENABLE_TPL_{CUBLAS,CUSPARSE}=OFF
    fi
    touch "$prefix/complete"
)

# build_cuda TARGET
build_cuda() {
    set_up_cuda for-clang
    CMAKE_PREFIX_PATH=$cuda/for-clang CUDAToolkit_ROOT=$cuda/toolkit build cuda "$@"
}
