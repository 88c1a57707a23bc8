#include "engine/neural/training/tensor_file.h"

#include "engine/core/error.h"

namespace headroom {
namespace {

std::span<char> bytesOf(const Tensor& contiguous)
{
    return {static_cast<char*>(contiguous.data_ptr()), contiguous.nbytes()};
}

} // namespace

void readTensor(SafetensorsReader& file, const std::string& name, const Tensor& destination)
{
    static const std::map<std::string, torch::Dtype> types{{"F16", torch::kHalf},
                                                           {"BF16", torch::kBFloat16},
                                                           {"F32", torch::kFloat},
                                                           {"F64", torch::kDouble}};
    const auto unfit = [&](const std::string& why) {
        return badInput(std::format("the tensor '{}' {}", name, why), file.path());
    };
    const TensorLayout& layout = file.layout(name);
    if (destination.sizes() != torch::IntArrayRef(layout.shape))
        throw unfit(c10::str("has the shape ", torch::IntArrayRef(layout.shape), " instead of ",
                             destination.sizes()));
    if (!types.contains(layout.type))
        throw unfit(std::format("holds {} instead of floating-point numbers", layout.type));

    const Tensor stored = torch::empty(layout.shape, types.at(layout.type));
    file.read(name, bytesOf(stored));
    // Unlike `isfinite`, this makes no copies. NaN carries over into both.
    const auto [least, most] = stored.aminmax();
    if (!std::isfinite(least.item<double>()) || !std::isfinite(most.item<double>()))
        throw unfit("holds NaN or infinity");
    destination.detach().copy_(stored);
}

void writeTensors(const Path& file, const NamedTensors& tensors, const Metadata& metadata,
                  torch::Dtype kernelType)
{
    RECORD_USER_SCOPE("saving");
    const auto typeOf = [kernelType](const Tensor& tensor) {
        return tensor.dim() > 1 && tensor.requires_grad() ? kernelType : torch::kFloat;
    };
    std::map<std::string, TensorLayout> layouts;
    for (const auto& [name, tensor] : tensors)
        layouts[name] = {typeOf(tensor) == torch::kHalf ? "F16" : "F32", tensor.sizes().vec()};
    Tensor staged;
    writeSafetensors(file, layouts, metadata, [&](const std::string& name) {
        staged.reset();
        staged = tensors.at(name).detach().to(torch::kCPU, typeOf(tensors.at(name))).contiguous();
        return bytesOf(staged);
    });
}

} // namespace headroom
