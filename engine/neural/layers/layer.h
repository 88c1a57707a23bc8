#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// Makes a module, registers it with `parent` under `name` and returns it.
template <typename Child, typename... Arguments>
std::shared_ptr<Child> addChild(torch::nn::Module& parent, const std::string& name,
                                Arguments&&... arguments)
{
    return parent.register_module(name,
                                  std::make_shared<Child>(std::forward<Arguments>(arguments)...));
}

/// A module from one tensor to another.
class Layer : public torch::nn::Module {
public:
    virtual Tensor forward(const Tensor& input) const = 0;
};

using Layers = std::vector<std::shared_ptr<Layer>>;

inline std::vector<Tensor> parametersOf(const Layers& layers)
{
    std::vector<Tensor> all;
    for (const auto& layer : layers)
        std::ranges::copy(layer->parameters(), std::back_inserter(all));
    return all;
}

/// Layers, one after the other.
class Sequential : public Layer {
public:
    template <typename Child, typename... Arguments>
    void add(const std::string& name, Arguments&&... arguments)
    {
        m_layers.push_back(addChild<Child>(*this, name, std::forward<Arguments>(arguments)...));
    }

    Tensor forward(const Tensor& input) const override
    {
        Tensor current = input;
        for (const auto& layer : m_layers)
            current = layer->forward(current);
        return current;
    }

private:
    Layers m_layers;
};

enum class Activation { None, Relu, Relu6, LeakyRelu, Silu, Gelu };

/// May overwrite `values`.
inline Tensor applyActivation(const Tensor& values, Activation activation)
{
    switch (activation) {
    case Activation::Relu:
        return values.relu_();
    case Activation::Relu6:
        return torch::relu6(values);
    case Activation::LeakyRelu: {
        Tensor inPlace = values;
        return torch::leaky_relu_(inPlace, 0.01);
    }
    case Activation::Silu:
        return torch::silu(values);
    case Activation::Gelu:
        return torch::gelu(values);
    case Activation::None:
        break;
    }
    return values;
}

} // namespace headroom
