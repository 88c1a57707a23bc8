#pragma once

#include <optional>
#include <string>

namespace headroom {

/// The number format of a training's forward and backward passes.
enum class Precision { Fp32, Fp16, Bf16 };

inline std::string nameOf(Precision precision)
{
    if (precision == Precision::Fp32)
        return "fp32";
    return precision == Precision::Fp16 ? "fp16" : "bf16";
}

inline std::optional<Precision> precisionNamed(std::string_view name)
{
    for (const Precision precision : {Precision::Fp32, Precision::Fp16, Precision::Bf16}) {
        if (name == nameOf(precision))
            return precision;
    }
    return std::nullopt;
}

} // namespace headroom
