headroom_library(planning LIGHTLY_OPTIMISED
    SOURCES
        advice.cpp
        card_claim.cpp
        cards.cpp
        forecast.cpp
        governor.cpp
        model_choice.cpp
        object_sizes.cpp
        plan.cpp
        plan_file.cpp
        planner.cpp
        profile.cpp
        recommendation.cpp
        transfer_score.cpp
        workload.cpp
    PUBLIC headroom::dataset headroom::options
    PRIVATE headroom::loader headroom::metrics Qt6::Core)
