#pragma once

#include "engine/neural/torch.h"

#include <array>

namespace headroom {

/// While one of these lives, this thread's passes are traced for an export. A model must then
/// call the same operators whatever its input is: no loop may depend on a size or a value.
class ExportScope {
public:
    ExportScope() { flag() = true; }
    ExportScope(const ExportScope&) = delete;
    ExportScope& operator=(const ExportScope&) = delete;
    ~ExportScope() { flag() = false; }

    static bool isActive() { return flag(); }

private:
    static bool& flag()
    {
        thread_local bool active = false;
        return active;
    }
};

/// Returns `compute()`. An export sees one call of `name` in place of the operators in it, and
/// needs a translation for that in onnx/operators.
inline Tensor asOneOperator(const char* name, const std::vector<c10::IValue>& arguments,
                            const auto& compute)
{
    if (!ExportScope::isActive())
        return compute();
    RECORD_FUNCTION(name, arguments);
    const std::array results{compute()};
    RECORD_OUTPUTS(results);
    return results.front();
}

} // namespace headroom
