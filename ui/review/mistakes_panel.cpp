#include "ui/review/mistakes_panel.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QTabBar>

namespace headroom::ui {

MistakesPanel::MistakesPanel(Document& document, QWidget* parent)
    : QWidget(parent),
      m_kinds(new QTabBar),
      m_legend(shrinkable(quietLabel())),
      m_gallery(new MistakeGallery(document))
{
    m_kinds->setExpanding(false);
    m_kinds->setDrawBase(false);
    m_gallery->setObjectName("findings");
    m_kinds->setObjectName("mistakeKinds");
    m_kinds->setFocusPolicy(Qt::TabFocus);
    setFocusProxy(m_gallery);
    m_gallery->setHint(tr("There are no mistakes of this kind at this threshold."));
    setLayout(column({row({m_kinds, {m_legend, 1}}), m_gallery}));
    layout()->setContentsMargins(8, 8, 8, 8);
    layout()->setSpacing(0);

    connect(m_kinds, &QTabBar::currentChanged, this, [this] {
        m_gallery->setCurrentIndex({});
        m_gallery->scrollToTop();
        showKind();
        if (isVisible())
            m_gallery->setFocus();
    });
}

void MistakesPanel::setMistakes(std::shared_ptr<const SplitPredictions> examination,
                                std::vector<Mistake> mistakes)
{
    m_results = std::move(examination);
    m_mistakes = std::move(mistakes);
    const bool ofPixels = m_results->task == TaskKind::Semantic;
    m_kinds->setVisible(!ofPixels);
    m_legend->setText(ofPixels
                          ? tr("The worst images first, with their wrong pixels in red and the "
                               "commonest confusion. Click one to see its labels.")
                          : tr("  Solid: label. Dashed: prediction. Click one to fix it, or press "
                               "Y if the model is right."));
    // In the order of `Mistake::Kind`.
    for (int kind = 0;
         const QString& title : {tr("Misses (%L1)"), tr("False alarms (%L1)"),
                                 tr("Wrong class (%L1)"), tr("Likely label mistakes (%L1)")}) {
        if (kind == m_kinds->count())
            m_kinds->addTab({});
        m_kinds->setTabText(
            kind, title.arg(std::ranges::count(m_mistakes, static_cast<Mistake::Kind>(kind),
                                               &Mistake::kind)));
        ++kind;
    }
    showKind();
}

void MistakesPanel::showKind()
{
    std::vector<Mistake> shown = m_mistakes;
    if (m_results->task != TaskKind::Semantic)
        std::erase_if(shown, [this](const Mistake& one) {
            return static_cast<int>(one.kind) != m_kinds->currentIndex();
        });
    m_gallery->setMistakes(m_results, std::move(shown));
}

} // namespace headroom::ui

#include "moc_mistakes_panel.cpp"
