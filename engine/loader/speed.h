#pragma once

namespace headroom {

/// What one thread takes to make samples.
struct LoaderSpeed {
    double secondsPerDecodedPixel = 0;
    double secondsPerPlacedPixel = 0;
};

/// Times a generated JPEG, in a few hundredths of a second.
LoaderSpeed measureLoaderSpeed();

} // namespace headroom
