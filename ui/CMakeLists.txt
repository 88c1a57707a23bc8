# Each folder may link only to folders above it in this list.
add_subdirectory(widgets)
add_subdirectory(document)
add_subdirectory(dataset)
add_subdirectory(annotate)
add_subdirectory(train)
add_subdirectory(review)
add_subdirectory(export)
add_subdirectory(shell)
