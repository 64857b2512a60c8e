-- A ranking plays its games in matches, and each match is an ordinary comparison.
CREATE TABLE tunefarm_data.rankings (
    id           bigint PRIMARY KEY,
    name         text NOT NULL,
    -- The definition of a match, whose two bots are replaced. The next columns repeat parts of it.
    definition   text NOT NULL,
    game         text NOT NULL,
    clock        text NOT NULL,
    turn_ms      float8,
    -- Its matches had `games_before` games when bots were last added, and may have `games` more.
    games_before bigint NOT NULL DEFAULT 0,
    games        bigint NOT NULL DEFAULT 0,
    next_match   int NOT NULL DEFAULT 1,
    is_finished  boolean NOT NULL DEFAULT false,
    -- Says which pair contradicts the ratings.
    misfit       text,
    -- When the command that chooses its matches last looked at it.
    seen_at      timestamptz,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX ON tunefarm_data.rankings (lower(name));

-- The ratings are those after the latest match, and are null for a bot that has not played.
CREATE TABLE tunefarm_data.ranked_bots (
    ranking_id  bigint NOT NULL REFERENCES tunefarm_data.rankings ON DELETE CASCADE,
    number      int NOT NULL,
    name        text NOT NULL,
    definition  text NOT NULL,
    elo         float8,
    elo_low     float8,
    elo_high    float8,
    chance_best float8,
    PRIMARY KEY (ranking_id, number),
    UNIQUE (ranking_id, name)
);

CREATE TABLE tunefarm_data.matches (
    ranking_id bigint NOT NULL,
    number     int NOT NULL,
    a          int NOT NULL,
    b          int NOT NULL,
    games      bigint NOT NULL,
    -- The name of its experiment, which is submitted when the match's turn comes.
    comparison text NOT NULL UNIQUE,
    PRIMARY KEY (ranking_id, number),
    FOREIGN KEY (ranking_id, a) REFERENCES tunefarm_data.ranked_bots ON DELETE CASCADE,
    FOREIGN KEY (ranking_id, b) REFERENCES tunefarm_data.ranked_bots ON DELETE CASCADE
);

-- A definition names each of its files by its hash, in hexadecimal.
CREATE VIEW tunefarm_data.ranking_files AS
SELECT ranking_id, decode(hash[1], 'hex') AS sha256
FROM (
    SELECT id AS ranking_id, definition FROM tunefarm_data.rankings
    UNION ALL
    SELECT ranking_id, definition FROM tunefarm_data.ranked_bots
) d, regexp_matches(definition, '"digest":"([0-9a-f]{64})"', 'g') hash;

CREATE VIEW tunefarm_data.match_experiments AS
SELECT m.*, e.id AS experiment_id
FROM tunefarm_data.matches m JOIN tunefarm_data.experiments e ON e.name = m.comparison;

-- The trials that count for a ranking: those of attempts that have ended and can be trusted.
CREATE VIEW tunefarm_data.match_trials AS
SELECT m.ranking_id, m.a, m.b, r.experiment_id, r.trial, r.games, r.failed_games, r.worker_id, r.outcome,
       (outcome[1] - outcome[3])::float8 / greatest(outcome[1] + outcome[2] + outcome[3], 1) AS margin
FROM tunefarm_data.match_experiments m
JOIN tunefarm_data.verdicts v USING (experiment_id)
JOIN tunefarm_data.results r USING (experiment_id, attempt);

CREATE VIEW ranking_matches AS
SELECT k.name AS ranking, m.number AS match, m.comparison AS experiment, a.name AS a, b.name AS b, m.games AS budget,
       CASE p.state WHEN 'finished' THEN m.games ELSE coalesce(p.phase_games, 0) END AS games, p.state, p.note
FROM tunefarm_data.matches m
JOIN tunefarm_data.rankings k ON k.id = m.ranking_id
JOIN tunefarm_data.ranked_bots a ON (a.ranking_id, a.number) = (m.ranking_id, m.a)
JOIN tunefarm_data.ranked_bots b ON (b.ranking_id, b.number) = (m.ranking_id, m.b)
LEFT JOIN experiment_progress p ON p.experiment = m.comparison;

CREATE VIEW ranking_pairs AS
SELECT k.name AS ranking, bot.name AS bot, opponent.name AS opponent, sum(t.games) AS games,
       sum(side.wins) AS wins, sum(t.outcome[2]) AS draws, sum(side.losses) AS losses,
       -- The order fixes the last bits of the sum.
       avg(0.5 + side.margin / 2 ORDER BY side.margin) AS score
FROM tunefarm_data.match_trials t
CROSS JOIN LATERAL (
    VALUES (t.a, t.b, t.outcome[1], t.outcome[3], t.margin), (t.b, t.a, t.outcome[3], t.outcome[1], -t.margin)
) side (bot, opponent, wins, losses, margin)
JOIN tunefarm_data.rankings k ON k.id = t.ranking_id
JOIN tunefarm_data.ranked_bots bot ON (bot.ranking_id, bot.number) = (t.ranking_id, side.bot)
JOIN tunefarm_data.ranked_bots opponent ON (opponent.ranking_id, opponent.number) = (t.ranking_id, side.opponent)
GROUP BY k.name, bot.name, opponent.name;

CREATE VIEW ranking_bots AS
SELECT k.name AS ranking,
       CASE WHEN bot.elo IS NOT NULL THEN row_number() OVER (PARTITION BY k.name ORDER BY bot.elo DESC NULLS LAST, bot.number) END AS place,
       bot.name AS bot, bot.elo, bot.elo_low, bot.elo_high, bot.chance_best,
       (SELECT coalesce(sum(games), 0) FROM tunefarm_data.match_trials t
        WHERE t.ranking_id = k.id AND bot.number IN (t.a, t.b)) AS games,
       (SELECT count(DISTINCT g.id) FROM tunefarm_data.match_trials t
        JOIN tunefarm_data.games g USING (experiment_id, trial)
        CROSS JOIN LATERAL unnest(g.sides, g.failures) seat (side, failure)
        WHERE t.ranking_id = k.id AND bot.number IN (t.a, t.b) AND t.failed_games > 0 AND seat.failure IS NOT NULL
          AND bot.number = CASE seat.side WHEN 'A' THEN t.a ELSE t.b END) AS failed_games
FROM tunefarm_data.ranked_bots bot JOIN tunefarm_data.rankings k ON k.id = bot.ranking_id
ORDER BY k.name, place, bot.number;

CREATE VIEW tunefarm_data.ranking_warnings AS
SELECT id AS ranking_id, misfit AS warning FROM tunefarm_data.rankings WHERE misfit IS NOT NULL
UNION
-- The other warnings of a match are about its verdict, or count only its own games.
SELECT m.ranking_id, w.warning
FROM tunefarm_data.match_experiments m JOIN tunefarm_data.warnings w USING (experiment_id)
WHERE w.position IN (1, 4, 5)
UNION
SELECT m.ranking_id, format('%s trials could not be played, and the ratings leave them out: see the SQL view `set_aside_trials`.', count(*))
FROM tunefarm_data.match_experiments m JOIN tunefarm_data.set_aside USING (experiment_id)
GROUP BY m.ranking_id
UNION
SELECT t.ranking_id, format('Worker %s is in quarantine, and played %s of the games that count.', w.name, sum(t.games))
FROM tunefarm_data.match_trials t JOIN tunefarm_data.workers w ON w.id = t.worker_id
WHERE w.quarantine IS NOT NULL
GROUP BY t.ranking_id, w.name;

CREATE VIEW ranking_status AS
SELECT k.name AS ranking,
       CASE WHEN m.has_failed THEN 'failed'
            WHEN k.is_finished AND m.is_finished THEN 'finished'
            WHEN k.seen_at > now() - interval '10 seconds' THEN 'running'
            ELSE 'stopped' END AS state,
       coalesce(m.games, 0)::bigint AS games, k.games_before + k.games AS budget,
       leader.name AS leader, leader.chance_best, k.game, k.clock, k.turn_ms, m.note, k.created_at,
       ARRAY(SELECT warning FROM tunefarm_data.ranking_warnings w WHERE w.ranking_id = k.id ORDER BY warning) AS warnings
FROM tunefarm_data.rankings k
CROSS JOIN LATERAL (
    SELECT sum(games) AS games, bool_or(state = 'failed') AS has_failed,
           bool_and(state IS NOT DISTINCT FROM 'finished') AS is_finished,
           min(format('%s (side A) against %s (side B): ', a, b) || note) AS note
    FROM ranking_matches WHERE ranking = k.name
) m
LEFT JOIN LATERAL (
    SELECT * FROM tunefarm_data.ranked_bots WHERE ranking_id = k.id AND elo IS NOT NULL ORDER BY elo DESC, number LIMIT 1
) leader ON true;

-- It is null for a worker that joined before this migration.
ALTER TABLE tunefarm_data.workers ADD first_seen timestamptz;
ALTER TABLE tunefarm_data.workers ALTER first_seen SET DEFAULT now();

-- Numbers the workers that run under one name at the same time. A worker that had gone before the
-- newest of them joined was restarted, so it counts as the first.
CREATE VIEW tunefarm_data.numbered_workers AS
SELECT id, name, threads, last_seen, sandbox, quarantine,
       CASE WHEN is_current THEN count(*) FILTER (WHERE is_current) OVER (PARTITION BY name ORDER BY first_seen NULLS FIRST, id)
            ELSE 1 END AS number
FROM (SELECT *, last_seen >= max(first_seen) OVER (PARTITION BY name) AS is_current FROM tunefarm_data.workers) w;

-- Like `worker_status`, but workers that share a name have a row each.
CREATE VIEW worker_list AS
SELECT own.*, s.quarantine,
       CASE WHEN count(*) OVER (PARTITION BY worker) = 1 THEN s.warnings
            ELSE s.warnings || 'another worker has the same name, and a quarantine would apply to both: give each its own --name'::text END AS warnings
FROM (
    SELECT w.name AS worker, w.number, (array_agg(w.threads ORDER BY w.last_seen DESC))[1] AS threads,
           coalesce(sum(r.games), 0)::bigint AS games, max(w.last_seen) AS last_seen,
           coalesce(sum(r.failed_games), 0)::bigint AS failed_games,
           sum(r.games * w.threads) / nullif(sum(r.wall_seconds), 0) AS games_per_second,
           coalesce(sum(a.passed), 0)::bigint AS audits_passed, coalesce(sum(a.failed), 0)::bigint AS audits_failed,
           (array_agg(w.sandbox ORDER BY w.last_seen DESC))[1] AS sandbox
    FROM tunefarm_data.numbered_workers w
    LEFT JOIN (
        SELECT worker_id, sum(games) AS games, sum(failed_games) AS failed_games, sum(wall_seconds) AS wall_seconds
        FROM tunefarm_data.results GROUP BY worker_id
    ) r ON r.worker_id = w.id
    LEFT JOIN (
        SELECT worker_id, count(*) FILTER (WHERE is_passed) AS passed, count(*) FILTER (WHERE NOT is_passed) AS failed
        FROM tunefarm_data.audits GROUP BY worker_id
    ) a ON a.worker_id = w.id
    GROUP BY w.name, w.number
) own JOIN worker_status s USING (worker);

-- `status` and `workers` read the new views, so a role that may read the results gets them too.
DO $$
DECLARE reader text;
BEGIN
    FOR reader IN
        SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END FROM pg_class, aclexplode(relacl)
        WHERE oid = 'experiment_status'::regclass AND privilege_type = 'SELECT' AND grantee <> relowner
    LOOP
        EXECUTE 'GRANT SELECT ON ranking_status, ranking_bots, ranking_pairs, ranking_matches, worker_list TO ' || reader;
    END LOOP;
END $$;
