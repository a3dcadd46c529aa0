// The node map, one node, and the timeline.
#include <numeric>

#include "daemon/monitor/dashboard/pages.hpp"
#include "explain/reports/nodes.hpp"
#include "explain/reports/reservations.hpp"
#include "explain/standing.hpp"
#include "explain/wording/phrases.hpp"
#include "protocol/json_codec.hpp"

namespace lanai::dashboard {
namespace {

constexpr std::size_t nodes_on_a_map = 2000;
constexpr std::size_t nodes_on_a_timeline = 40;
constexpr std::size_t steps_in_a_profile = 480;

struct Tile {
  std::string name;
  std::string state;
  std::int64_t slots = 0;
  std::int64_t active = 0;

  LANAI_FIELDS(name, state, slots, active)
};

struct NodeMap {
  std::int64_t total = 0;
  std::int64_t offset = 0;
  std::int64_t at_once = nodes_on_a_map;
  std::vector<Tile> nodes;

  LANAI_FIELDS(total, offset, at_once, nodes)
};

struct NodePage {
  Tile node;
  std::optional<NodeSummary> detail;  // these two only if the dashboard is open
  history::Series series;
  bool has_load = false;

  LANAI_FIELDS(node, detail, series, has_load)
};

enum class Claim : std::uint8_t { running, backfilled, reserved, reservation };
constexpr std::array<std::string_view, 4> claim_words{"running", "backfilled", "reserved", "reservation"};

struct Block {
  std::string id;
  std::string user;
  std::string kind;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t slots = 0;

  LANAI_FIELDS(id, user, kind, start, end, slots)
};

struct Track {
  Tile node;
  std::vector<Block> blocks;

  LANAI_FIELDS(node, blocks)
};

struct Timeline {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t up_slots = 0;
  Named<std::vector<std::int64_t>> profile;  // the whole cluster's slots of each kind, in equal steps
  std::int64_t total = 0;
  std::int64_t offset = 0;
  std::int64_t at_once = nodes_on_a_timeline;
  std::vector<Track> tracks;

  LANAI_FIELDS(start, end, up_slots, profile, total, offset, at_once, tracks)
};

class Tiler {
 public:
  explicit Tiler(const View& view) : nodes_{view.cluster().nodes()}, active_{procs_on_nodes(view.cluster())} {}

  [[nodiscard]] Tile operator()(NodeIndex index) const {
    return {text_of(nodes_[index].name), lower(state_of(index)), nodes_[index].configured.procs(), active_[index]};
  }

  [[nodiscard]] std::vector<NodeIndex> select(const PageRequest& inquiry) const {
    std::vector<NodeIndex> chosen;
    for (NodeIndex index = 0; index < nodes_.size(); ++index) {
      std::vector texts{nodes_[index].name.view()};
      for (const auto feature : nodes_[index].features) texts.push_back(feature.view());
      if (inquiry.admits("state", lower(state_of(index))) && inquiry.finds(texts)) chosen.push_back(index);
    }
    return chosen;
  }

 private:
  [[nodiscard]] std::string_view state_of(NodeIndex index) const {
    return activity_words.at(static_cast<std::size_t>(activity_of(nodes_[index], active_[index])));
  }

  const NodeList& nodes_;
  std::vector<Amount> active_;
};

// Sets the page's total and offset.
std::span<const NodeIndex> part_for(auto& page, const std::vector<NodeIndex>& chosen, const PageRequest& inquiry) {
  page.total = std::ssize(chosen);
  page.offset =
      std::min(inquiry.number("offset", 0), std::max<std::int64_t>(page.total - 1, 0) / page.at_once * page.at_once);
  return std::span{chosen}.subspan(static_cast<std::size_t>(page.offset),
                                   static_cast<std::size_t>(std::min(page.at_once, page.total - page.offset)));
}

class TimelineMaker {
 public:
  TimelineMaker(const PageRequest& inquiry, Window time)
      : inquiry_{inquiry}, view_{inquiry.view()}, time_{time}, page_{to_epoch(time.start), to_epoch(time.end)} {
    const Tiler tiler{view_};
    const auto chosen = tiler.select(inquiry);
    for (const auto index : part_for(page_, chosen, inquiry)) {
      tracks_.emplace(index, page_.tracks.size());
      page_.tracks.push_back({tiler(index)});
    }
    for (const auto word : claim_words)
      page_.profile.emplace_back(word, std::vector<std::int64_t>(steps_in_a_profile + 1));
    page_.up_slots = view_.cluster().nodes().procs_in_service();
  }

  Timeline make() && {
    for (JobIndex index = 0; index < view_.cluster().jobs().size(); ++index) add_job(index);
    for (const auto& each : *view_.plan().reservations) add_reservation(each);
    for (auto& [kind, steps] : page_.profile) {
      std::partial_sum(steps.begin(), steps.end(), steps.begin());
      steps.pop_back();
    }
    return std::move(page_);
  }

 private:
  void add_job(JobIndex index) {
    const auto standing = standing_of(view_, index);
    const auto [allocation, planned] = placement_of(view_, index);
    if (standing > Standing::reserved || standing == Standing::suspended || allocation == nullptr) return;
    const auto& record = view_.record(index);
    const auto start = planned.value_or(time_.start);
    const Window held{
        start, std::max(start + view_.decision(index).walltime + record.suspension.past, time_.start + Seconds{1})};
    auto claim = record.start && record.start->backfilled ? Claim::backfilled : Claim::running;
    if (standing == Standing::reserved) claim = Claim::reserved;
    const auto& job = view_.job(index);
    const bool is_hidden = inquiry_.hides(job);
    for (const auto& share : *allocation)
      add(claim, held, share.node, share.resources.procs(), is_hidden ? "" : job.short_id(),
          is_hidden ? Name{} : job.credentials.user);
  }

  void add_reservation(const Reservation& reservation) {
    const auto& nodes = view_.cluster().nodes();
    for (const auto& [name, tasks] : reservation.nodes) {
      const auto index = nodes.find(name);
      if (index)
        add(Claim::reservation, reservation.window, name, procs_held(reservation, tasks, nodes[*index]), reservation.id,
            {});
    }
  }

  void add(Claim claim, Window held, Name node, Amount slots, std::string_view id, Name user) {
    const auto index = view_.cluster().nodes().find(node);
    if (!index || !held.meets(time_)) return;
    auto& [kind, changes] = page_.profile[static_cast<std::size_t>(claim)];
    changes[step_of(held.start)] += slots;
    changes[step_of(held.end)] -= slots;
    if (const auto track = tracks_.find(*index); track != tracks_.end())
      page_.tracks[track->second].blocks.push_back(
          {printable(id), text_of(user), kind, to_epoch(held.start), to_epoch(held.end), slots});
  }

  // The first that begins then or later.
  [[nodiscard]] std::size_t step_of(Instant at) const {
    const auto into = static_cast<std::size_t>((std::clamp(at, time_.start, time_.end) - time_.start).count());
    const auto length = static_cast<std::size_t>(time_.length().count());
    return ((into * steps_in_a_profile) + length - 1) / length;
  }

  const PageRequest& inquiry_;
  const View& view_;
  Window time_;
  Timeline page_;
  std::unordered_map<NodeIndex, std::size_t> tracks_;
};

}  // namespace

ApiResponse nodes(const PageRequest& inquiry) {
  const Tiler tiler{inquiry.view()};
  const auto chosen = tiler.select(inquiry);
  if (inquiry.wants_csv()) {
    return inquiry.sheet("node state slots active_slots", chosen.size(), [&](std::size_t place) -> PageRequest::Row {
      const auto tile = tiler(chosen[place]);
      return {tile.name, tile.state, std::to_string(tile.slots), std::to_string(tile.active)};
    });
  }
  NodeMap map;
  std::ranges::transform(part_for(map, chosen, inquiry), std::back_inserter(map.nodes), std::cref(tiler));
  return {.head = to_json(map)};
}

ApiResponse node(const PageRequest& inquiry) {
  const auto& view = inquiry.view();
  const auto index = view.cluster().nodes().find(Name::if_known(inquiry.parameter("name")));
  if (!index) throw Rejection{Http::not_found, "cannot locate node '{}'", inquiry.parameter("name")};
  NodePage page{Tiler{view}(*index)};
  if (inquiry.is_open()) {
    page.detail = list_nodes(view, *inquiry.seen.status.stats.nodes.history(), index, inquiry.seen.now).nodes.front();
    page.has_load = !view.cluster().loads().empty();
    page.series = inquiry.recent(history::node_samples, view.cluster().nodes()[*index].name.view());
  }
  return {.head = to_json(page)};
}

ApiResponse timeline(const PageRequest& inquiry) {
  const auto now = inquiry.view().plan().now;
  return {.head = to_json(TimelineMaker{inquiry, {now, now + inquiry.span()}}.make())};
}

}  // namespace lanai::dashboard
