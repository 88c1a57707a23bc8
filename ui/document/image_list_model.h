#pragma once

#include "ui/document/document.h"
#include "ui/document/image_filter.h"
#include "ui/widgets/gallery.h"

namespace headroom::ui {

/// The images that pass a filter. Dataset shows them, and Annotate steps through them.
///
/// Editing one image does not filter anew, so that it stays where it is while it is worked on.
class ImageListModel : public GalleryModel {
    Q_OBJECT

public:
    explicit ImageListModel(Document& document, QObject* parent = nullptr);

    const ImageFilter& filter() const { return m_filter; }
    void setFilter(const ImageFilter& filter);
    void refilter();
    /// Suggestions are on show from this score on, on every page.
    double confidence() const { return m_confidence; }
    void setConfidence(double confidence);

    ImageId idAt(int row) const { return m_ids.at(static_cast<std::size_t>(row)); }
    /// -1 if it is not listed.
    int rowOf(ImageId id) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    GalleryItem itemAt(int row) const override;

    /// Such as "train · 3 objects · reviewed".
    static QString describe(const Image& image);

signals:
    void filterChanged();

private:
    Document& m_document;
    Path m_project;
    ImageFilter m_filter;
    double m_confidence = doubtfulScore;
    std::vector<ImageId> m_ids;
};

} // namespace headroom::ui
