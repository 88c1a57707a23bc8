#include "engine/neural/weights/tensor_file.h"

#include "engine/core/error.h"
#include "engine/planning/plan.h"

namespace headroom {
namespace {

std::span<char> bytesOf(const Tensor& contiguous)
{
    return {static_cast<char*>(contiguous.data_ptr()), contiguous.nbytes()};
}

/// One copy from a card, for which the host waits once.
void fetch(std::span<const Tensor> tensors, const Tensor& destination)
{
    std::vector<Tensor> rows(tensors.size());
    std::ranges::transform(tensors, rows.begin(), [](const Tensor& one) { return one.flatten(); });
    destination.copy_(torch::cat(rows));
}

/// Lays the tensors end to end in `destination`, on the host.
void gather(std::span<const Tensor> tensors, const Tensor& destination)
{
    constexpr std::int64_t mostInPiece = snapshotPiece / sizeof(float);
    for (std::int64_t offset = 0; !tensors.empty();) {
        const Tensor& first = tensors.front();
        std::size_t count = 1;
        std::int64_t length = first.numel();
        while (!first.is_cpu() && count < tensors.size() && !tensors[count].is_cpu() &&
               length + tensors[count].numel() <= mostInPiece)
            length += tensors[count++].numel();

        const Tensor own = destination.narrow(0, offset, length);
        if (first.is_cpu())
            own.view(first.sizes()).copy_(first);
        else
            fetch(tensors.first(count), own);
        tensors = tensors.subspan(count);
        offset += length;
    }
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
    writeSafetensors(
        file, layouts, metadata,
        [&](const std::string& name) {
            staged.reset();
            staged =
                tensors.at(name).detach().to(torch::kCPU, typeOf(tensors.at(name))).contiguous();
            return bytesOf(staged);
        },
        Checksum::Crc32);
}

void writeTensorsAsTheyAre(const Path& file, const NamedTensors& tensors)
{
    std::map<std::string, TensorLayout> layouts;
    for (const auto& [name, tensor] : tensors)
        layouts[name] = {tensor.scalar_type() == torch::kHalf ? "F16" : "F32",
                         tensor.sizes().vec()};
    Tensor current;
    writeSafetensors(file, layouts, {}, [&](const std::string& name) {
        current = tensors.at(name).contiguous();
        return bytesOf(current);
    });
}

TensorSnapshot::TensorSnapshot(const NamedTensors& tensors)
{
    RECORD_USER_SCOPE("saving");
    std::vector<Tensor> originals;
    std::int64_t length = 0;
    for (const auto& [name, tensor] : tensors) {
        originals.push_back(tensor.detach());
        length += tensor.numel();
    }
    m_values = torch::empty({length}, torch::kFloat);
    gather(originals, m_values);

    for (std::span<const char> rest = bytesOf(m_values); const auto& [name, tensor] : tensors) {
        const std::size_t bytes = static_cast<std::size_t>(tensor.numel()) * sizeof(float);
        m_layouts[name] = {"F32", tensor.sizes().vec()};
        m_bytes[name] = rest.first(bytes);
        rest = rest.subspan(bytes);
    }
}

void TensorSnapshot::write(const Path& file, const Metadata& metadata) const
{
    writeSafetensors(
        file, m_layouts, metadata, [this](const std::string& name) { return m_bytes.at(name); },
        Checksum::Crc32);
}

} // namespace headroom
