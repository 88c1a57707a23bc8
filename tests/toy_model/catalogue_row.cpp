#include "engine/catalogue/catalogue.h"

namespace headroom::toy {
namespace {

[[maybe_unused]] const bool isListed =
    (addToCatalogue({.name = "toy",
                     .summary = "Three convolutions and a box for each cell",
                     .sizeMultiple = 8}),
     true);

} // namespace
} // namespace headroom::toy
