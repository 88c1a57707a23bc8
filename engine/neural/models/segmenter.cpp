#include "engine/neural/models/segmenter.h"

namespace headroom {

std::vector<LogitMap> Segmenter::logitMaps(const Tensor& images)
{
    const torch::NoGradGuard noGrad;
    const PassScope scope({images.device().type()});
    std::vector<LogitMap> maps;
    // On the CPU, a mean over a map rounds differently from batch to batch.
    for (const Tensor& some : images.split(images.is_cpu() ? 1 : images.size(0))) {
        for (const Tensor& onDevice : logits(some).unbind()) {
            const Tensor one = onDevice.contiguous().cpu();
            const float* values = one.const_data_ptr<float>();
            maps.push_back({{static_cast<int>(one.size(1)), static_cast<int>(one.size(0))},
                            static_cast<int>(one.size(2)),
                            {values, values + one.numel()}});
        }
    }
    return maps;
}

std::vector<std::vector<Detection>> Segmenter::detect(const Tensor& images, ScoreCutoff /*cutoff*/)
{
    const Size input{static_cast<int>(images.size(2)), static_cast<int>(images.size(1))};
    std::vector<std::vector<Detection>> found;
    for (LogitMap& map : logitMaps(images)) {
        LogitBlender blender(input);
        blender.add(std::move(map), input, Box::covering(input));
        found.push_back(blender.finish());
    }
    return found;
}

} // namespace headroom
