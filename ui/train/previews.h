#pragma once

#include "engine/jobs/history.h"
#include "engine/options/settings.h"
#include "ui/document/document.h"
#include "ui/widgets/gallery.h"

namespace headroom::ui {

/// Training samples as the network sees them, made only while they are shown.
class SamplePreview : public QWidget {
    Q_OBJECT

public:
    explicit SamplePreview(Document& document, QWidget* parent = nullptr);

    void setSettings(const Settings& settings);

protected:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    void refresh();

    Document& m_document;
    Settings m_settings;
    std::int64_t m_first = 0;
    GalleryList* m_items;
    Gallery* m_gallery;
    LatestAnswer<std::vector<GalleryItem>> m_answer;
};

/// What the latest validation of a run found in its first few images.
std::vector<GalleryItem> previewItemsOf(const History& history, const Dataset& dataset);

} // namespace headroom::ui
