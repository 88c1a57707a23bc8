headroom_library(project
    SOURCES database.cpp label_copies.cpp project.cpp rows.cpp run_folder.cpp schema.cpp
    PUBLIC headroom::dataset headroom::options
    PRIVATE Qt6::Sql)
