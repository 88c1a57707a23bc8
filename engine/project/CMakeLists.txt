headroom_library(project
    SOURCES database.cpp dataset_tables.cpp label_copies.cpp project.cpp run_folder.cpp schema.cpp
    PUBLIC headroom::dataset headroom::options
    PRIVATE $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3> Qt6::Core)
