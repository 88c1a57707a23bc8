#include "engine/neural/models/sam/image_encoder.h"

#include "engine/neural/layers/transfer.h"
#include "engine/neural/models/backbone.h"

namespace headroom::sam {
namespace {

constexpr std::int64_t stemWidth = 96;
constexpr std::int64_t headWidth = 96;
constexpr std::array stageDepths{1, 2, 7, 2};
constexpr std::array<std::int64_t, 4> stageWindows{8, 4, 14, 7};
constexpr std::array<std::size_t, 3> globalBlocks{5, 7, 9};
/// Rows of windows are independent, and so go through a block about this many cells at a time.
constexpr std::int64_t cellsPerBand = 4096;

/// The maximum of each 2 by 2 cells. [..., H, W, C] -> [..., H / 2, W / 2, C]
Tensor maxPooled(const Tensor& map)
{
    const Tensor rows = torch::maximum(map.slice(-3, 0, {}, 2), map.slice(-3, 1, {}, 2));
    return torch::maximum(rows.slice(-2, 0, {}, 2), rows.slice(-2, 1, {}, 2));
}

} // namespace

/// Attention within windows and an MLP. The first block of a stage halves the map and doubles its
/// channels.
class HieraBlock : public Layer {
public:
    HieraBlock(std::int64_t in, std::int64_t out, std::int64_t window)
        : m_out(out),
          m_window(window),
          m_norm1(addChild<LayerNorm>(*this, "layer_norm1", in, 1e-6)),
          m_qkv(addChild<Linear>(*this, "qkv", in, 3 * out)),
          m_output(addChild<Linear>(*this, "out_proj", out, out)),
          m_shortcut(in != out ? addChild<Linear>(*this, "proj", in, out) : nullptr),
          m_norm2(addChild<LayerNorm>(*this, "layer_norm2", out, 1e-6)),
          m_mlp(addChild<Mlp>(*this, "mlp", std::vector{out, 4 * out, out}, Activation::Gelu))
    {
    }

    Tensor forward(const Tensor& map) const override
    {
        const std::int64_t rows =
            m_window * std::max<std::int64_t>(1, cellsPerBand / (m_window * map.size(1)));
        std::vector<Tensor> bands = map.split(rows);
        for (Tensor& band : bands) {
            const Tensor normed = m_norm1->forward(band);
            band =
                attended(normed).add_(m_shortcut ? maxPooled(m_shortcut->forward(normed)) : band);
            band.add_(m_mlp->forward(m_norm2->forward(band)));
        }
        return bands.size() == 1 ? bands.front() : torch::cat(bands);
    }

private:
    Tensor attended(const Tensor& band) const
    {
        const auto padding = [this](std::int64_t side) {
            return (m_window - side % m_window) % m_window;
        };
        const Tensor padded = torch::constant_pad_nd(
            band, {0, 0, 0, padding(band.size(1)), 0, padding(band.size(0))});
        const Tensor windows =
            padded.unflatten(1, {-1, m_window}).unflatten(0, {-1, m_window}).transpose(1, 2);
        const std::vector<Tensor> qkv =
            m_qkv->forward(windows.flatten(0, 1).contiguous()).chunk(3, -1);
        const auto byHead = [](const Tensor& cells) {
            return cells.flatten(1, 2).unflatten(2, {-1, headWidth}).transpose(1, 2);
        };
        const Tensor gathered = torch::scaled_dot_product_attention(
            byHead(m_shortcut ? maxPooled(qkv[0]) : qkv[0]), byHead(qkv[1]), byHead(qkv[2]));

        const std::int64_t stride = m_shortcut ? 2 : 1;
        const std::int64_t side = m_window / stride;
        const Tensor whole = gathered.transpose(1, 2)
                                 .reshape({windows.size(0), windows.size(1), side, side, m_out})
                                 .transpose(1, 2)
                                 .flatten(2, 3)
                                 .flatten(0, 1);
        return m_output->forward(whole.slice(0, 0, band.size(0) / stride)
                                     .slice(1, 0, band.size(1) / stride)
                                     .contiguous());
    }

    std::int64_t m_out;
    std::int64_t m_window;
    std::shared_ptr<Layer> m_norm1;
    std::shared_ptr<Layer> m_qkv;
    std::shared_ptr<Layer> m_output;
    std::shared_ptr<Layer> m_shortcut;
    std::shared_ptr<Layer> m_norm2;
    std::shared_ptr<Layer> m_mlp;
};

ImageEncoder::ImageEncoder()
    : m_patchWeight(register_parameter("patch_weight", torch::randn({stemWidth, 3, 7, 7}) / 12)),
      m_patchBias(register_parameter("patch_bias", torch::zeros({stemWidth}))),
      m_position(register_parameter("pos_embed", torch::zeros({1, stemWidth, 7, 7}))),
      m_windowPosition(register_parameter("pos_embed_window", torch::zeros({stemWidth, 8, 8})))
{
    std::int64_t in = stemWidth;
    for (std::size_t stage = 0; stage < stageDepths.size(); ++stage) {
        const std::int64_t out = stemWidth << stage;
        for (int block = 0; block < stageDepths.at(stage); ++block) {
            // A block that halves the map still has the windows of the stage before.
            const std::int64_t window = std::ranges::count(globalBlocks, m_blocks.size()) > 0
                                            ? embeddingSide
                                            : stageWindows.at(in == out ? stage : stage - 1);
            m_blocks.push_back(addChild<HieraBlock>(*this, std::format("block{}", m_blocks.size()),
                                                    in, out, window));
            in = out;
        }
        m_lastOfStages.push_back(m_blocks.size() - 1);
        // The published pyramid counts its levels from the coarsest.
        m_laterals.push_back(addChild<Linear>(
            *this, std::format("lateral{}", stageDepths.size() - 1 - stage), out, embeddingWidth));
    }
    for (const int level : {0, 1})
        m_narrowings.push_back(
            addChild<Linear>(*this, std::format("conv_s{}", level), embeddingWidth, 32 << level));
}

Encoding ImageEncoder::begin(const Tensor& image) const
{
    const PixelStatistics imageNet;
    const auto inBytes = [&image](const std::array<float, 3>& shares) {
        return upload(torch::tensor(torch::ArrayRef<float>(shares)) * 255, image.device());
    };
    const Tensor pixels = (image - inBytes(imageNet.mean)).div_(inBytes(imageNet.deviation));
    const Tensor map =
        torch::conv2d(pixels.unsqueeze(0).permute({0, 3, 1, 2}), m_patchWeight, m_patchBias, 4, 3);
    map.add_(torch::upsample_bicubic2d(m_position.contiguous(torch::MemoryFormat::ChannelsLast),
                                       {map.size(2), map.size(3)}, /*align_corners=*/false));
    const Tensor cells = map[0].permute({1, 2, 0}).contiguous();
    cells.unflatten(1, {-1, 8})
        .unflatten(0, {-1, 8})
        .add_(m_windowPosition.permute({1, 2, 0}).unsqueeze(1).contiguous());
    return {.map = cells};
}

void ImageEncoder::advance(Encoding& encoding) const
{
    const Tensor map = m_blocks.at(encoding.nextBlock)->forward(encoding.map);
    if (const auto last = std::ranges::find(m_lastOfStages, encoding.nextBlock);
        last != m_lastOfStages.end())
        takeStage(static_cast<std::size_t>(last - m_lastOfStages.begin()), map, encoding.embedding);
    encoding.map = ++encoding.nextBlock < m_blocks.size() ? map : Tensor();
}

void ImageEncoder::takeStage(std::size_t stage, const Tensor& map, Embedding& embedding) const
{
    const Linear& lateral = *m_laterals[stage];
    if (stage < m_narrowings.size()) {
        // As one layer, the two never make the wide map between them.
        const Linear& narrowing = *m_narrowings[stage];
        (stage == 0 ? embedding.stride4 : embedding.stride8) = torch::linear(
            map, narrowing.weight().mm(lateral.weight()), narrowing.forward(lateral.bias()));
    } else if (stage == 2) {
        embedding.stride16 = lateral.forward(map);
    } else {
        const Tensor coarse = lateral.forward(map).unsqueeze(1).unsqueeze(3);
        embedding.stride16.unflatten(1, {-1, 2}).unflatten(0, {-1, 2}).add_(coarse);
    }
}

} // namespace headroom::sam
