// `./run card-counts [MODEL...]`: the launches and syncs of each model's step, as JSON.

#include "engine/catalogue/catalogue.h"
#include "engine/text/json.h"
#include "tests/neural/step_counts.h"

#include <iostream>

using namespace headroom;

int main(int argc, char* argv[])
try {
    std::vector<std::string> models(argv + 1, argv + argc);
    if (models.empty())
        std::ranges::transform(listedModels(), std::back_inserter(models), &CatalogueEntry::name);
    Json rows = Json::array();
    for (const std::string& model : models) {
        for (const int batch : {2, 16}) {
            const test::CardCounts counts = test::countsOfStep(model, 640, batch);
            rows.push_back({{"model", model},
                            {"batch", batch},
                            {"launches", counts.launches},
                            {"syncs", counts.syncs},
                            {"uploaded_bytes", counts.uploaded},
                            {"downloaded_bytes", counts.downloaded}});
        }
    }
    std::cout << toText(rows, 2) << '\n';
    return 0;
} catch (const std::exception& exception) {
    std::cerr << "error: " << exception.what() << '\n';
    return 1;
}
