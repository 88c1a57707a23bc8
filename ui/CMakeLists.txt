# Each folder may link only to folders above it in this list.
add_subdirectory(widgets)
add_subdirectory(dataset)
add_subdirectory(train)
add_subdirectory(shell)
