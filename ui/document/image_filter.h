#pragma once

#include "engine/dataset/dataset.h"

#include <QString>

namespace headroom::ui {

/// Which of a dataset's images are listed, and in what order.
struct ImageFilter {
    enum class State {
        Any,
        NotLabelled,
        WithSuggestions,
        NotReviewed,
        Reviewed,
        Empty,
        Unfinished
    };
    enum class Order { Added, Name, MostBoxes, FewestBoxes, Class, Split, State, MostUncertain };

    QString name; ///< Part of the file's name, in any case.
    std::optional<ClassId> classId;
    std::optional<Split> split;
    State state = State::Any;
    std::size_t leastBoxes = 0;
    std::size_t mostBoxes = std::numeric_limits<std::size_t>::max();
    Order order = Order::Added;

    std::vector<ImageId> select(const Dataset& dataset) const;
    bool operator==(const ImageFilter&) const = default;
};

} // namespace headroom::ui
