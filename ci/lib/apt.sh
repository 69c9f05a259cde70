# shellcheck shell=bash disable=SC2154 # common.sh sets the variables
# Packages of Debian and Ubuntu.

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

can_install() {
    [[ -z ${HALOCLINE_NO_APT-}${keep_system-} ]] && have apt-get || return
    ((EUID == 0)) && return
    have sudo || return
    sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }
}

apt_update() {
    [[ ${apt_is_fresh-} ]] || quietly apt-update as_root apt-get update || true # one dead source need not stop us
    apt_is_fresh=1
}

# apt_install PACKAGE...: does what it can; the caller finds out what is still missing.
apt_install() {
    (($#)) && can_install || return 0
    say "installing $*"
    apt_update
    quietly apt-install as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends "$@" || true
}

this_release() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# apt_source PACKAGE DIRECTORY [RELEASE]: downloads a source package's upstream archive, which apt checks against the
# distribution's signed index. The mirrors are the machine's own; the state is private, so root is not needed.
apt_source() {
    [[ -z ${HALOCLINE_NO_APT-} ]] && have apt-get || return
    local state=$cache/apt
    if ((EUID == 0)); then apt_update; fi
    mkdir -p "$state"/{lists/partial,cache,parts} "$2"
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' 'Created-By: Packages' |
        awk -v release="$(this_release)" -v wanted="${3:-$(this_release)}" \
            '$2 == release && ($3 == "main" || $3 == "universe") && !seen[$0]++ { print "deb-src", $1, wanted, $3 }' \
            >"$state/sources.list"
    [[ -s $state/sources.list ]] || return
    local apt=(apt-get "-oDir::Etc::SourceList=$state/sources.list" "-oDir::Etc::SourceParts=$state/parts"
        "-oDir::State::Lists=$state/lists" "-oDir::Cache=$state/cache")
    say "downloading the distribution's source of $1"
    quietly apt-source-update "${apt[@]}" update || true
    (cd "$state/cache" && quietly apt-source "${apt[@]}" source --download-only --tar-only "$1") || return
    mv "$state/cache/$1"_*.orig.tar.* "$2" # only whole archives get here
}

# bootstrap RELEASE FOLDER MMDEBSTRAP_OPTION...: a new Debian root, from this machine's mirror and through its proxies.
bootstrap() {
    local release=$1 folder=$2 mirror
    shift 2
    have mmdebstrap || apt_install mmdebstrap
    apt_update
    # shellcheck disable=SC2016 # apt expands this
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "${folder%/*}"
    apt-config dump | grep -E '^Acquire::(.*Proxy|Check-)' >"$folder.conf" || true
    as_root rm -rf --one-file-system "$folder"
    quietly bootstrap as_root mmdebstrap --aptopt="$folder.conf" "$@" "$release" "$folder" ${mirror:+"$mirror"}
}
