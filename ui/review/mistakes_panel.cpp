#include "ui/review/mistakes_panel.h"

#include "engine/core/qt_strings.h"
#include "ui/widgets/controls.h"

#include <QTabBar>

namespace headroom::ui {
namespace {

/// The box with as much again around it, in whole pixels and the gallery's shape.
Box surroundingsOf(const Box& box, Size image)
{
    const double height = std::ceil(std::max({2 * box.height, 1.5 * box.width, 48.0}));
    const double width = std::ceil(height * 4 / 3);
    const auto start = [](double centre, double side, int length) {
        return std::floor(std::max(std::min(centre - side / 2, length - side), 0.0));
    };
    return intersection({start(box.x + box.width / 2, width, image.width),
                         start(box.y + box.height / 2, height, image.height), width, height},
                        Box::covering(image));
}

} // namespace

FindingsPanel::FindingsPanel(QWidget* parent)
    : QWidget(parent),
      m_kinds(new QTabBar),
      m_exhibits(new ExhibitList(this)),
      m_gallery(new Gallery(m_exhibits, digits(28)))
{
    m_kinds->setExpanding(false);
    m_kinds->setDrawBase(false);
    m_gallery->setObjectName("findings");
    m_gallery->setAccessibleName(tr("Mistakes"));
    m_gallery->setHint(tr("There are none of this kind at this threshold."));
    setLayout(column(
        {row({m_kinds,
              {yielding(quietLabel(tr("  Solid: label. Dashed: model. Click one to annotate it."))),
               1}}),
         m_gallery}));
    layout()->setContentsMargins(8, 8, 8, 8);
    layout()->setSpacing(0);

    connect(m_kinds, &QTabBar::currentChanged, this, &FindingsPanel::showKind);
    for (const auto signal : {&QListView::clicked, &QListView::activated})
        connect(m_gallery, signal, this, [this](const QModelIndex& index) {
            const Finding& finding = m_shown.at(static_cast<std::size_t>(index.row()));
            emit chosen(m_examination->files.at(finding.image), finding.box);
        });
}

void FindingsPanel::setFindings(std::shared_ptr<const Examination> examination,
                                std::vector<Finding> findings)
{
    m_examination = std::move(examination);
    m_findings = std::move(findings);
    // In the order of `Finding::Kind`.
    for (int kind = 0;
         const QString& title : {tr("Misses (%L1)"), tr("False alarms (%L1)"),
                                 tr("Wrong class (%L1)"), tr("Likely label mistakes (%L1)")}) {
        if (kind == m_kinds->count())
            m_kinds->addTab({});
        m_kinds->setTabText(
            kind, title.arg(std::ranges::count(m_findings, static_cast<Finding::Kind>(kind),
                                               &Finding::kind)));
        ++kind;
    }
    showKind();
}

void FindingsPanel::showKind()
{
    constexpr std::size_t mostShown = 2000;
    m_shown.clear();
    std::vector<Exhibit> exhibits;
    for (const Finding& finding : m_findings) {
        if (static_cast<int>(finding.kind) == m_kinds->currentIndex() && m_shown.size() < mostShown)
            exhibits.push_back(exhibitOf(m_shown.emplace_back(finding)));
    }
    m_exhibits->setExhibits(std::move(exhibits));
}

Exhibit FindingsPanel::exhibitOf(const Finding& finding) const
{
    const auto name = [this](int label) {
        return toQString(m_examination->classes.at(static_cast<std::size_t>(label)));
    };
    const Path& file = m_examination->files.at(finding.image);
    Exhibit exhibit{.file = file,
                    .levels = m_examination->levels,
                    .part = surroundingsOf(finding.box, m_examination->sizes.at(finding.image)),
                    .isCrop = true,
                    .detail = pathToQString(file.filename())};
    for (const Truth& truth : m_examination->images.at(finding.image).truths) {
        if (truth.box == finding.box ||
            (finding.predicted != Finding::none && intersection(truth.box, finding.box).area() > 0))
            exhibit.outlines.push_back({truth.box, colourOfLabel(1)});
    }
    if (finding.predicted == Finding::none) {
        exhibit.title = name(finding.labelled);
        return exhibit;
    }
    exhibit.outlines.push_back({finding.box, colourOfLabel(0), {}, Qt::DashLine});
    exhibit.title = QString("%1 %L2").arg(name(finding.predicted)).arg(finding.score, 0, 'f', 2);
    if (finding.labelled != Finding::none)
        exhibit.title = tr("%1, labelled %2").arg(exhibit.title, name(finding.labelled));
    return exhibit;
}

} // namespace headroom::ui
