# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# Builds dependencies from source archives into the cache.

archives=${HALOCLINE_ARCHIVES:-$root/archives}
prefix=$cache/prefix
declare -A archive_pattern=(
    [hwloc]='hwloc*' [CLI11]='cli11*' [fmt]='fmt*' [nlohmann_json]='*json*' [GTest]='googletest*'
    [benchmark]='benchmark*' [Kokkos]='kokkos[-_][0-9]*' [KokkosKernels]='kokkos-kernels*'
    [Minuit2]='minuit2*' [tomlplusplus]='tomlplusplus*' [Random123]='random123*' [ICU]='icu*' [libcsv]='libcsv*'
)

# find_archive PATTERN: the newest archive whose name matches, the user's before ours.
find_archive() {
    local folder
    for folder in "$archives" "$cache/archives"; do
        [[ -d $folder ]] || continue
        find "$folder/" -maxdepth 1 -iname "$1" \( -name '*.tar.*' -o -name '*.tgz' -o -name '*.zip' \) \
            ! -name '*.asc' | sort -V | tail -n 1 | grep . && return
    done
    return 1
}

# unpack ARCHIVE [FOLDER]: prints where the archive's top folder, or that one below it, now lies.
unpack() {
    local archive target
    archive=$(realpath "$1")
    target=$(mktemp -d "$scratch/source.XXXXXX")
    if [[ ${2-} && $1 != *.zip ]]; then
        quietly unpack tar -xf "$1" -C "$target" --wildcards --no-wildcards-match-slash "*/$2" || return
    else
        (cd "$target" && quietly unpack cmake -E tar xf "$archive") || return
    fi
    echo "$target"/*/"${2-}"
}

# cmake_install NAME SOURCE OPTION...
cmake_install() {
    local name=$1 source=$2 tree=$scratch/build-$1
    shift 2
    quietly "$name-configure" cmake -S "$source" -B "$tree" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_PREFIX_PATH="$prefix" \
        -DCMAKE_POLICY_VERSION_MINIMUM=3.5 "$@"
    quietly "$name-build" cmake --build "$tree" --parallel "$jobs"
    quietly "$name-install" cmake --install "$tree"
}

# source_of NAME: prints the dependency's unpacked source, or nothing if no archive is at hand.
source_of() {
    local archive folder
    if archive=$(find_archive "${archive_pattern[$1]}"); then
        unpack "$archive"
    elif [[ $1 == Kokkos* ]]; then # distributions carry both inside Trilinos
        find_archive 'trilinos*' >/dev/null || apt_source trilinos "$cache/archives" || return 0
        if [[ $1 == Kokkos ]]; then folder=kokkos; else folder=kokkos-kernels; fi
        unpack "$(find_archive 'trilinos*')" "packages/$folder"
    elif [[ $1 == Minuit2 ]]; then # and this inside iminuit, where Debian 12's is too old to take a Hessian
        find_archive 'iminuit*' >/dev/null ||
            apt_source iminuit "$cache/archives" "$(this_release | sed s/bookworm/trixie/)" || return 0
        unpack "$(find_archive 'iminuit*')" extern/root/math/minuit2
    fi
}

# build_from_source NAME: does nothing if no archive is at hand.
build_from_source() {
    local source options=()
    local cstdint="-DCMAKE_CXX_FLAGS=${CXXFLAGS-} -include cstdint" # Kokkos 3 forgets it, which GCC 13 does not forgive
    [[ ${archive_pattern[$1]-} ]] || return 0
    source=$(source_of "$1")
    [[ $source ]] || return 0
    say "building $1 into $prefix"
    case $1 in
    hwloc | libcsv | ICU)
        [[ $1 != ICU ]] || source+=/source
        (cd "$source" && quietly "$1-configure" ./configure --prefix="$prefix" &&
            quietly "$1-build" make -j "$jobs" && quietly "$1-install" make install)
        return
        ;;
    Kokkos) options=(-DKokkos_ENABLE_SERIAL=ON -DKokkos_ENABLE_OPENMP=ON "$cstdint") ;;
    KokkosKernels)
        options=(-DKokkosKernels_ADD_DEFAULT_ETI=OFF "$cstdint")
        if [[ -e $scratch/survey/openblas.txt ]] && have "${FC:-gfortran}"; then # it asks Fortran for BLAS's names
            options+=(-DKokkosKernels_ENABLE_TPL_BLAS=ON -DBLAS_LIBRARIES=openblas
                "-DBLAS_LIBRARY_DIRS=$(dirname "$(cut -d';' -f1 "$scratch/survey/openblas.txt")")")
        fi
        ;;
    Random123)
        mkdir -p "$prefix/include" && cp -R "$source/include/Random123" "$prefix/include"
        return
        ;;
    Minuit2) [[ -e $source/CMakeLists.txt ]] || options=("-Dsource=$source") source=$root/cmake/minuit2 ;;
    CLI11) options=(-DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF) ;;
    fmt) options=(-DFMT_TEST=OFF -DFMT_DOC=OFF) ;;
    nlohmann_json) options=(-DJSON_BuildTests=OFF) ;;
    benchmark) options=(-DBENCHMARK_ENABLE_TESTING=OFF -DBENCHMARK_ENABLE_WERROR=OFF) ;;
    esac
    cmake_install "$1" "$source" "${options[@]}"
}
