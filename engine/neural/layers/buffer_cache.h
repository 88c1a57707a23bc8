#pragma once

#include "engine/neural/torch.h"

namespace headroom {

/// A value that is worked out from buffers, and kept until one of them is written to or moved.
template <typename Value>
class BufferCache {
public:
    const Value& from(std::initializer_list<Tensor> buffers, const auto& compute) const
    {
        Stamps stamps;
        for (const Tensor& buffer : buffers)
            stamps.emplace_back(buffer.storage().data(), buffer._version());
        if (stamps != m_stamps) {
            m_value = compute();
            m_stamps = std::move(stamps);
        }
        return m_value;
    }

private:
    using Stamps = std::vector<std::pair<const void*, std::int64_t>>;

    mutable Stamps m_stamps;
    mutable Value m_value;
};

} // namespace headroom
