#pragma once

#include "engine/neural/torch.h"
#include "engine/weights/safetensors.h"

namespace headroom {

/// Copies a stored tensor into `destination`, converting from half or double precision. Throws,
/// naming file and tensor, if it is missing, has another shape or is not finite.
void readTensor(SafetensorsReader& file, const std::string& name, const Tensor& destination);

/// Writes atomically, in single precision. Parameters of two or more dimensions may be halved.
void writeTensors(const Path& file, const NamedTensors& tensors, const Metadata& metadata,
                  torch::Dtype kernelType = torch::kFloat);

} // namespace headroom
