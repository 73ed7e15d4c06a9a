foreach(folder base infer image annotate features segment edit learn stereo io/files io/images io/datasets io/models)
    add_subdirectory(${folder})
endforeach()
