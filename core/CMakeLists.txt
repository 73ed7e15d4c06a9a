foreach(folder base infer nn image annotate features segment edit learn stereo io/files io/images io/datasets io/weights io/models)
    add_subdirectory(${folder})
endforeach()
