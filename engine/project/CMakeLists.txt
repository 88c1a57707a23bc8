headroom_library(project
    SOURCES database.cpp dataset_tables.cpp label_copies.cpp project.cpp run_folder.cpp schema.cpp
    PUBLIC headroom::dataset headroom::options
    PRIVATE Qt6::Sql)
