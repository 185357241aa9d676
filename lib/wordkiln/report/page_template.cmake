# Joins the files under page/ into one C++ string, and sets `page_template` to the source that holds it.
function(make_page_template)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
  foreach(name page.html style.css widgets.js chart.js map.js main.js)
    file(READ ${folder}/${name} ${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  string(CONFIGURE "${page.html}" page @ONLY)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/page_template.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "wordkiln/report/page_template.h"

const std::string_view wordkiln::kPageTemplate = R"page(@page@)page";
]])
  set(page_template ${source} PARENT_SCOPE)
endfunction()
