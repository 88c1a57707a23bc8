#pragma once

#include "engine/neural/torch.h"
#include "tests/neural/card/ledger.h"

// The simulated card's memory. Its bytes are on the heap, but its tensors hold addresses that no
// process can have, so the host crashes on reading one just as it would with a real card.
namespace headroom::test {

inline const torch::Device simulatedPlace(torch::kCUDA, 0);

Ledger& cardLedger();
/// Throws `c10::OutOfMemoryError` when the ledger has no room.
c10::Allocator* cardAllocator();
c10::Allocator* pinnedAllocator();
bool isPinned(const void* address);

/// A CPU tensor over the same bytes. It does not keep them alive.
Tensor hostViewOf(const Tensor& onCard);
/// Gives `onCard` the bytes and the shape of `onHost`, unless that is a view of it.
void adopt(const Tensor& onCard, const Tensor& onHost);

} // namespace headroom::test
