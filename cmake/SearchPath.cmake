# Lets find_package see what ci/setup built: after the user's own prefixes, before the system's.
if(DEFINED ENV{HALOCLINE_CACHE})
  set(halocline_cache "$ENV{HALOCLINE_CACHE}")
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(halocline_cache "$ENV{XDG_CACHE_HOME}/halocline")
else()
  set(halocline_cache "$ENV{HOME}/.cache/halocline")
endif()
set(ENV{CMAKE_PREFIX_PATH} "$ENV{CMAKE_PREFIX_PATH}:${halocline_cache}/prefix")
