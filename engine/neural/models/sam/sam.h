#pragma once

#include "engine/neural/models/published_names.h"
#include "engine/neural/models/sam/mask_decoder.h"

namespace headroom::sam {

/// SAM 2.1 tiny without its memory of earlier frames. Call it with gradients off.
struct Sam : torch::nn::Module {
    /// As transformers names the tensors. Theirs may have further dimensions of size one.
    static PublishedNames publishedNames()
    {
        return {".*",
                {{R"(_(weight|bias)$)", ".$1"},
                 {R"((hypernetwork\d|head)\.layer1)", "$1.layers.0"},
                 {R"(\.layer0\.)", ".proj_in."},
                 {R"(\.layer[12]\.)", ".proj_out."},
                 {R"(^encoder\.(block\d+)\.qkv)", "encoder.$1.attn.qkv"},
                 {R"(^encoder\.(block\d+)\.out_proj)", "encoder.$1.attn.proj"},
                 {R"(^encoder\.block)", "encoder.blocks."},
                 {R"(^encoder\.patch)", "encoder.patch_embed.projection"},
                 {R"(^encoder\.lateral)", "vision_encoder.neck.convs."},
                 {R"(^encoder\.conv_s)", "mask_decoder.conv_s"},
                 {R"(^encoder)", "vision_encoder.backbone"},
                 {R"(^decoder\.frequencies)", "shared_image_embedding.positional_embedding"},
                 {R"(^decoder\.(no_memory_embedding))", "$1"},
                 {R"(^decoder\.(\w+_embed)$)", "prompt_encoder.$1.weight"},
                 {R"(^decoder\.(\w+_tokens?)$)", "decoder.$1.weight"},
                 {R"(\.depth)", ".layers."},
                 {R"(\.hypernetwork)", ".output_hypernetworks_mlps."},
                 {R"(^decoder)", "mask_decoder"}}};
    }

    std::shared_ptr<ImageEncoder> encoder = addChild<ImageEncoder>(*this, "encoder");
    std::shared_ptr<MaskDecoder> decoder = addChild<MaskDecoder>(*this, "decoder");
};

} // namespace headroom::sam
