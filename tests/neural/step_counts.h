#pragma once

#include "engine/tasks/task_kind.h"
#include "tests/neural/card/backend.h"

namespace headroom::test {

/// Of one bf16 step of a model as users train it, with 8 objects an image and the optimiser, on a
/// simulated card with room for the whole batch at once. The convolutions are not computed, since
/// no count depends on their values.
CardCounts countsOfStep(const std::string& model, int side, int batch,
                        TaskKind task = TaskKind::Boxes);

} // namespace headroom::test
