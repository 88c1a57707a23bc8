#pragma once

#include "engine/dataset/brushwork.h"

namespace headroom::ui {

/// What the user has set for the tools.
struct ToolOptions {
    BrushMode brushMode = BrushMode::Paint;
    int brushSize = 24; ///< Across, in the screen's pixels, so that zooming in gives a finer brush.
    bool paintsLabelMap = false;
    ShapeKind segmentedKind = ShapeKind::Box;
};

} // namespace headroom::ui
