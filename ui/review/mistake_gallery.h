#pragma once

#include "engine/commands/review/evaluate.h"
#include "ui/document/document.h"
#include "ui/widgets/gallery.h"

namespace headroom::ui {

/// Mistakes as crops, with labels in solid lines and predictions in dashed ones.
class MistakeGallery : public Gallery {
    Q_OBJECT

public:
    explicit MistakeGallery(Document& document, QWidget* parent = nullptr);

    /// It stays scrolled to where it was.
    void setMistakes(std::shared_ptr<const SplitPredictions> predictions,
                     std::vector<Mistake> mistakes);
    /// Makes a label of the current mistake's prediction, or gives its class to the label under it.
    void acceptPrediction();

signals:
    void chosen(headroom::ImageId id, const headroom::Box& box);

private:
    /// Null, and a problem, if it is no longer in the project.
    const Image* imageOf(const Mistake& mistake) const;
    QString nameOf(int label) const;
    Outline outlineOf(const headroom::Shape& shape, int label, Qt::PenStyle style) const;
    GalleryItem itemOf(const Mistake& mistake) const;

    Document& m_document;
    std::shared_ptr<const SplitPredictions> m_predictions;
    std::vector<Mistake> m_mistakes;
};

} // namespace headroom::ui
