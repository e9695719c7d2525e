# Joins the page's sources into one file, and writes that as the C array rtk_timeline_page.
# Usage: cmake -DOUTPUT=FILE.c -P embed.cmake
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(REGEX MATCHALL "@[a-z]+\\.(css|js)@" slots "${page}")
foreach(slot IN LISTS slots)
    string(REPLACE "@" "" name ${slot})
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(REPLACE ${slot} "${text}" page "${page}")
endforeach()
string(HEX "${page}" bytes)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE ${OUTPUT} "const unsigned char rtk_timeline_page[] = {\n${bytes}0};\n")
