<!-- The compiler's repairs of poor masses, and a body with six joints. -->
<mujoco model="bounds">
  <compiler boundmass="0.2" boundinertia="0.004" balanceinertia="true" autolimits="false"/>
  <option><flag contact="disable" spring="disable"/></option>
  <worldbody>
    <body pos="0 0 1">
      <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0" damping="2"/>
      <joint type="slide" axis="0 0 1" pos="0 0 -1" ref="1" damping="9"/>
      <joint axis="0 0 1" pos="0.1 0 0"/><joint axis="0 1 0" stiffness="50"/><joint axis="1 0 0" pos="0 0.1 0"/>
      <inertial pos="0 0.1 0" mass="1" diaginertia="0.01 0.02 0.09"/>
      <body pos="0.1 0.2 0" euler="20 0 0">
        <joint axis="1 1 0"/>
        <body pos="0.3 0 0">
          <joint axis="0 1 0" limited="false" range="-1 1"/>
          <geom type="capsule" size="0.01 0.3" pos="0.1 0 0" euler="0 70 0"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
