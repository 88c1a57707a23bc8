#pragma once

#include "engine/commands/review/compare.h"
#include "ui/review/examiners.h"
#include "ui/review/mistake_gallery.h"

class QComboBox;
class QLabel;
class QTreeWidget;

namespace headroom::ui {

/// The run under review against another, on the same images. It works only while it is shown.
class ComparePanel : public QWidget {
    Q_OBJECT

public:
    ComparePanel(Document& document, std::shared_ptr<Examiners> examiners,
                 QWidget* parent = nullptr);

    /// Also call it when the labels have changed.
    void setSubject(const Path& run, Split split);

protected:
    void showEvent(QShowEvent* /*event*/) override { compareIfStale(); }

private:
    void compareIfStale();
    void present(RunComparison comparison);
    void showHint(const QString& hint);

    Document& m_document;
    std::shared_ptr<Examiners> m_examiners;
    Path m_run;
    Split m_split = Split::Val;
    bool m_isStale = false;
    QComboBox* m_other;
    QLabel* m_verdict;
    QWidget* m_details = nullptr;
    QTreeWidget* m_differences;
    std::array<QLabel*, 2> m_headings{};
    std::array<MistakeGallery*, 2> m_galleries{};
    LatestAnswer<RunComparison> m_answer;
};

} // namespace headroom::ui
