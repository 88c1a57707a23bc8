#pragma once

#include "engine/core/path.h"
#include "engine/formats/csv_table.h"

#include <array>

namespace headroom {

/// What the columns of a table of boxes hold, going by its header.
struct CsvColumns {
    using Index = std::optional<std::size_t>;

    std::vector<std::string> header;
    Index image;
    Index label;
    std::array<Index, 4> numbers; ///< In the order that `order` names.
    std::string order;            ///< One of `boxOrders`, or empty with `packed`.
    Index packed;                 ///< All four numbers in one cell.
    Index imageWidth;
    Index imageHeight;
    Index split;
    Index crowd;
    Index difficult;
    Index angle;
    Index track;
    std::string ambiguity; ///< Why the header cannot be trusted, if it cannot.

    static CsvColumns of(const std::vector<std::string>& header);

    bool hasBoxes() const { return image && (packed || !order.empty()); }
};

struct CsvBody {
    CsvColumns columns;
    CsvReader rows;
};

/// Finds the separator and the header, which may have some rows of titles above it.
std::optional<CsvBody> findCsvBody(std::string_view text);

} // namespace headroom
