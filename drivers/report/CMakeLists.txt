# embed(VARIABLE FILE...): their text, one after another.
function(embed variable)
  set(all "")
  foreach(name IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

embed(frame frame.html)
embed(style style.css)
embed(script quantities.js drawing.js plot.js bars.js raster.js timeline.js main.js)
configure_file(assets.cpp.in assets.cpp @ONLY)

target_sources(halocline_drivers PRIVATE
  "${CMAKE_CURRENT_BINARY_DIR}/assets.cpp" field.cpp layouts.cpp machine.cpp page.cpp report.cpp results.cpp runs.cpp
  scaling.cpp timeline.cpp trace.cpp)
