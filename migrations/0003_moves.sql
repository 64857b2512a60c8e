-- How much of the experiment's budget for moves the trial's games use. It is null for a result that
-- was stored before this migration, and uses nothing.
ALTER TABLE tunefarm_data.results ADD move_bytes int;

-- Nearly every game has moves now, so this index would only make storing them slower.
DROP INDEX tunefarm_data.games_experiment_id_trial_line_up_idx1;

-- `games.moves` may be packed, as bot-core/src/packed_moves.rs describes.
CREATE FUNCTION tunefarm_data.unpacked_moves(moves text) RETURNS text
LANGUAGE sql STABLE STRICT AS $$
    SELECT CASE WHEN ascii(moves) IN (1, 2) THEN (
        SELECT string_agg(lines[2 + get_byte(digits, low) - 33
                                + CASE WHEN ascii(moves) = 2 THEN 94 * (get_byte(digits, low + 1) - 33) ELSE 0 END] || chr(10),
                          '' ORDER BY low)
        FROM string_to_array(moves, chr(10)) lines, convert_to(lines[1], 'UTF8') digits,
             generate_series(1, length(digits) - 1, ascii(moves)) low
    ) ELSE moves END
$$;

CREATE OR REPLACE VIEW game_results AS
SELECT e.name AS experiment, CASE WHEN r.attempt IS NULL THEN 'tune' ELSE 'verify' END AS phase,
       r.attempt, g.trial, g.id AS game_id, t.seed,
       cardinality(g.sides) AS players, (seat.number - 1)::int AS seat, seat.side,
       (SELECT jsonb_object_agg(p.name, CASE
                   WHEN p.choices IS NOT NULL AND p.numbers IS NULL THEN to_jsonb(p.choices[own.vector[p.position]::int + 1])
                   ELSE to_jsonb(tunefarm_data.shown(p.numbers, own.vector[p.position])) END)
        FROM tunefarm_data.parameters p, (SELECT CASE seat.side WHEN 'A' THEN t.a ELSE t.b END AS vector) own
        WHERE p.experiment_id = e.id AND seat.side IN ('A', 'B')) AS parameters,
       seat.score, seat.rank, seat.failure, seat.stderr, w.name AS worker,
       w.quarantine IS NOT NULL AS flagged, tunefarm_data.unpacked_moves(g.moves) AS moves
FROM tunefarm_data.games g
JOIN tunefarm_data.experiments e ON e.id = g.experiment_id
LEFT JOIN tunefarm_data.trials t ON (t.experiment_id, t.number) = (g.experiment_id, g.trial)
LEFT JOIN tunefarm_data.results r ON (r.experiment_id, r.trial) = (g.experiment_id, g.trial)
LEFT JOIN tunefarm_data.workers w ON w.id = r.worker_id
CROSS JOIN LATERAL unnest(g.sides, g.scores, g.ranks, g.failures, g.stderrs)
    WITH ORDINALITY AS seat (side, score, rank, failure, stderr, number);
